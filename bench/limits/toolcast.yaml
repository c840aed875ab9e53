name: limits
tools:
  - name: echo
    description: Give the text back.
    inputSchema: { type: object, properties: { text: { type: string } }, required: [text] }
    command: [/bin/echo, "{{text}}"]

  - name: flood
    description: Print 200 MB of text.
    command: [sh, -c, "yes | head -c 200000000"]
