name: schemas
roots: { data: ./data }
tools:
  - name: a
    description: Wrong schemas.
    inputSchema:
      type: object
      properties:
        dose: { type: numbr, minimun: 1, required: true }
        file: { type: string, x-root: dta }
        path: { type: string, x_root: data }
        files: { type: array, items: { type: string }, x-root: data }
        id: { type: string, enum: [001, "002"], default: 7, nullable: true }
        note: { type: string, description: one, two, pattern: "(" }
        __proto__: { type: string }
        remote: { $ref: "https://example.com/schema.json" }
        lost: { $ref: "#/$defs/lost" }
        loop: { $ref: "#/properties/loop" }
      required: [does]
    outputSchema: { type: array }
    asOf: { file: dose }
    command: { argv: [cat], stdin: json }
