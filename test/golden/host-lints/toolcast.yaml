name: lints
tools:
  - name: a_name_that_with_the_name_of_the_server_is_too_long_for_some
    description: Shapes that hosts reject.
    inputSchema:
      type: object
      properties:
        anything: { description: No type. }
        list: { type: array }
        day: { type: string, format: dat }
      oneOf: [{ required: [anything] }, { required: [list] }]
    command: { argv: [cat, "|", sort], stdin: json }
