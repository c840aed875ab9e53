name: queries
x-text: &text { type: object, properties: { text: { type: string } }, required: [text] }
tools:
  - name: limited
    description: A number and a choice cannot change the query.
    inputSchema:
      type: object
      properties: { id: { type: integer, default: 1 }, column: { enum: [dv, time], default: dv } }
    command: [sqlite3, pk.db, "select {{column}} from pk where id = {{id}}"]
  - name: safe
    description: A whole query.
    inputSchema: *text
    command: [sqlite3, -safe, pk.db, "{{text}}"]
  - name: whole
    description: A whole query, or a dot command.
    inputSchema: *text
    command: [sqlite3, pk.db, "{{text}}"]
  - name: pasted
    description: Text inside a query.
    inputSchema: *text
    command: { argv: [sqlite3, pk.db], stdin: "select * from pk where id = '{{text}}'" }
  - name: escaped
    description: A pattern of another dialect.
    inputSchema: { type: object, properties: { id: { type: string, pattern: 'a\-b' } } }
    command: { argv: [cat], stdin: json }
  - name: script
    description: Any file as the script.
    inputSchema: *text
    command: [Rscript, "scripts/{{text}}.R"]
