type: object
properties:
  replicates: { type: integer, description: Samples drawn. }
  succeeded: { type: integer, description: Replicates that converged. Only these enter the summary. }
  failed: { type: integer }
  seed: { type: integer }
  level: { type: number, description: The confidence level. }
  subjects: { type: integer, description: Subjects in each sample. }
  parameters:
    type: array
    description: >-
      lKe, lKa and lCl on the log scale, their random-effect standard deviations (sd_lKa and so on),
      residual_sd, and the typical ke, ka, clearance, volume and half_life.
    items:
      type: object
      properties:
        name: { type: string }
        estimate: { type: number, description: From the fit to the original data. }
        median: { type: number, description: Median of the replicates. }
        se: { type: number, description: Standard deviation of the replicates. }
        lower: { type: number, description: Lower end of the percentile interval. }
        upper: { type: number, description: Upper end of the percentile interval. }
      required: [name, estimate, median, se, lower, upper]
  failures:
    type: array
    items:
      type: object
      properties:
        replicate: { type: integer }
        reason: { type: string, description: The error from nlme. }
      required: [replicate, reason]
required: [replicates, succeeded, failed, seed, level, subjects, parameters, failures]
