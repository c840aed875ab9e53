- name: write_report
  description: Write the study's report.
  annotations: { readOnlyHint: false }
  writes: [reports]
  command: { argv: [sh, report.sh, "{{@root.reports}}", 1.10], output: csv }
