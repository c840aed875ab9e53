name: schemas
tools:
  - name: shapes
    description: Every kind of schema.
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      title: NotTheName
      type: object
      $defs:
        node:
          type: object
          properties:
            label: { type: string }
            children: { type: array, items: { $ref: "#/$defs/node" } }
      properties:
        tree: { $ref: "#/$defs/node" }
        subject: { $ref: subject.yaml, description: From a file. }
        maybe: { type: [string, null] }
        pair: { type: array, prefixItems: [{ type: number }, { type: string }], items: false, minItems: 2 }
        few: { type: array, items: { type: number }, maxItems: 3 }
        weights: { type: object, additionalProperties: { type: number } }
        unit: { enum: [mg, 5, null], default: mg }
        either:
          oneOf:
            - { type: object, properties: { kind: { const: bolus } }, required: [kind] }
            - { type: object, properties: { kind: { const: infusion }, hours: { type: number } }, required: [kind] }
      required: [subject]
    outputSchema: { $ref: subject.yaml }
    handler: ./handlers.ts#shapes
