type: object
properties:
  reference: { type: string, description: The first run. }
  runs:
    type: array
    items:
      type: object
      properties:
        run_id: { $ref: "fields.yaml#/run_id" }
        outcome: { $ref: "fields.yaml#/outcome" }
        covariance: { $ref: "fields.yaml#/covariance" }
        method: { $ref: "fields.yaml#/method" }
        objective_kind: { $ref: "fields.yaml#/objective_kind" }
        ofv: { $ref: "fields.yaml#/ofv" }
        n_parameters: { type: [integer, "null"], description: Those that were estimated. }
        aic: { type: [number, "null"], description: The OFV plus twice n_parameters. }
        delta_ofv: { type: [number, "null"], description: This run's OFV less the reference's. }
        delta_parameters: { type: [integer, "null"] }
        delta_aic: { type: [number, "null"] }
        as_of: { $ref: "fields.yaml#/written" }
      required:
        - run_id
        - outcome
        - covariance
        - method
        - objective_kind
        - ofv
        - n_parameters
        - aic
        - delta_ofv
        - delta_parameters
        - delta_aic
        - as_of
required: [reference, runs]
