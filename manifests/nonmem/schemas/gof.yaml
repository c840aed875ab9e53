type: object
properties:
  run_id: { $ref: "fields.yaml#/run_id" }
  observations: { type: integer, description: The rows that were plotted. }
  rows_left_out: { type: integer, description: Doses and other rows that are no observation. }
  panels: { type: array, items: { type: string }, description: The panels that could be drawn. }
required: [run_id, observations, rows_left_out, panels]
