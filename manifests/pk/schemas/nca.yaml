type: object
properties:
  rules:
    type: object
    description: How the values were computed.
    properties:
      scope: { type: string }
      auc: { type: string }
      time_zero: { type: string }
      blq: { type: string }
      terminal_phase: { type: string }
      flags: { type: string }
    required: [scope, auc, time_zero, blq, terminal_phase, flags]
  subjects:
    type: array
    description: One row for each subject, in the units of the data. Null means not estimable.
    items:
      type: object
      properties:
        id: { type: string, description: As written in the file. }
        dose: { type: [number, "null"], description: AMT of the dose record. }
        route: { type: string, enum: [extravascular, iv_bolus, infusion] }
        cmax: { type: [number, "null"], description: The highest observed concentration. }
        tmax: { type: [number, "null"], description: Time from the dose to the first Cmax. }
        tlast: { type: [number, "null"], description: Time from the dose to Clast. }
        clast: { type: [number, "null"], description: The last positive concentration. }
        auc_last: { type: [number, "null"], description: Area under the curve from the dose to Tlast. }
        half_life: { type: [number, "null"], description: "Terminal half-life, ln 2 / lambda_z." }
        auc_inf: { type: [number, "null"], description: AUClast + Clast / lambda_z. }
        auc_extrapolated_percent:
          { type: [number, "null"], description: The share of AUCinf that lies after Tlast. }
        clearance: { type: [number, "null"], description: Dose / AUCinf. CL/F after an extravascular dose. }
        volume:
          { type: [number, "null"], description: Clearance / lambda_z. Vz/F after an extravascular dose. }
        lambda_z: { type: [number, "null"], description: The terminal rate constant. }
        lambda_z_points: { type: [integer, "null"], description: The number of points in its regression. }
        lambda_z_start: { type: [number, "null"], description: The time of the first of them. }
        adj_r_squared: { type: [number, "null"], description: Adjusted R-squared of that regression. }
        note: { type: [string, "null"], description: Why a value is null or doubtful. }
      required:
        [
          id,
          dose,
          route,
          cmax,
          tmax,
          tlast,
          clast,
          auc_last,
          half_life,
          auc_inf,
          auc_extrapolated_percent,
          clearance,
          volume,
          lambda_z,
          lambda_z_points,
          lambda_z_start,
          adj_r_squared,
          note,
        ]
required: [rules, subjects]
