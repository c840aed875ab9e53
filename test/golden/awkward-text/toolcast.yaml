name: 2nd-server
description: "<script>alert(1)</script> | [a](b)"
tools:
  - name: get-run
    description: "Reads runs/*/x.ctl\nwith `code`, ${x}, <b>& and */ @ts-nocheck"
    inputSchema:
      type: object
      properties:
        class: { type: string, description: "a | b\n\n# c */" }
        2x: { type: number }
        constructor: { type: string }
        "dose (mg)": { type: string, enum: ['say "hi"', "back\\slash"] }
    command: { argv: [cat], stdin: json }
  - { name: get_run, description: Its twin., command: [date] }
  - { name: get_run_input, description: Clashes with a type's name., command: [date] }
  - { name: then, description: Would make the client a promise., command: [date] }
  - { name: new, description: Would declare a constructor., command: [date] }
