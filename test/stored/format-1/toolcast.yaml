name: study
tools:
  - name: fit
    description: Gives a figure and a warning.
    job: true
    command:
      argv: [sh, -c, 'echo "{\"ofv\": 354.04284, \"as_of\": \"2026-10-01\"}"; echo near boundary >&2']
      output: json
    tests: [{ name: fits }]
