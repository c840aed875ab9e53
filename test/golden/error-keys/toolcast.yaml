name: my server
tool: []
tools:
  - name: a
    description: 5
    input_schema: {}
    annotations: { readOnlyHint: yes }
    timeout: 5 parsecs
    command: grep -n x
  - name: a
    command: { argv: [cat, { if: w, thn: [] }], output: cvs }
    handler: ./missing.ts#f
    writes: [nowhere]
  - description: No name, and nothing to run.
    description: Twice.
