type: object
properties:
  valid: { type: boolean, description: False where a finding is an error. The other tools refuse such data. }
  records: { type: integer, description: "Data rows, without empty and commented ones." }
  subjects: { type: integer, description: Distinct IDs. }
  doses: { type: integer, description: Dose records. }
  additional_doses: { type: number, description: The doses that ADDL adds to those records. }
  observations:
    { type: integer, description: "Records with EVID 0, MDV 0 and a number in DV, without BLQ samples." }
  blq: { type: integer, description: Samples below the limit of quantification. }
  findings:
    type: array
    description: One entry for each kind of problem.
    items:
      type: object
      properties:
        kind: { type: string, description: "Such as missing_time, scattered_id or decreasing_time." }
        severity: { type: string, enum: [error, warning] }
        count: { type: integer, description: The number of records concerned. }
        lines:
          { type: array, items: { type: integer }, description: The file's line numbers of the first 50. }
        message: { type: string }
      required: [kind, severity, count, lines, message]
  columns:
    type: array
    items:
      type: object
      properties:
        name: { type: string, description: In upper case. }
        missing: { type: integer, description: "Cells that are empty, a dot or NA." }
        distinct: { type: integer, description: Different values among the other cells. }
      required: [name, missing, distinct]
required: [valid, records, subjects, doses, additional_doses, observations, blq, findings, columns]
