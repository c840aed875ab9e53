type: object
properties:
  model: { type: string, description: The model and the method. }
  subjects: { type: integer, description: Subjects in the fit. }
  observations: { type: integer, description: Observations in the fit. }
  parameters:
    type: array
    description: Natural logarithms of the elimination rate (lKe), the absorption rate (lKa) and CL/F (lCl).
    items:
      type: object
      properties:
        name: { type: string, enum: [lKe, lKa, lCl] }
        estimate: { type: number }
        se: { type: number, description: Standard error on the log scale. }
        random_effect_sd:
          type: [number, "null"]
          description: Standard deviation between subjects on the log scale. Null without a random effect.
      required: [name, estimate, se, random_effect_sd]
  typical_values:
    type: object
    description: For the typical subject, in the units of the data. Doses per kg give clearance and volume per kg.
    properties:
      ke: { type: number, description: Elimination rate constant. }
      ka: { type: number, description: Absorption rate constant. }
      clearance: { type: number, description: CL/F. }
      volume: { type: number, description: V/F. }
      half_life: { type: number, description: ln 2 / ke. }
    required: [ke, ka, clearance, volume, half_life]
  residual_sd: { type: number, description: "Additive residual error, in the unit of DV." }
  log_likelihood:
    { type: number, description: With all constants. It is not a NONMEM objective function value. }
  aic: { type: number }
  bic: { type: number }
required: [model, subjects, observations, parameters, typical_values, residual_sd, log_likelihood, aic, bic]
