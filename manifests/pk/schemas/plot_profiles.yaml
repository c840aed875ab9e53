type: object
properties:
  scale: { type: string, enum: [linear, log] }
  points: { type: integer, description: Observations drawn. }
  dropped: { type: integer, description: Observations of 0 or less that the log axis cannot show. }
  blq: { type: integer, description: Samples below the limit of quantification. They are not drawn. }
  groups:
    type: array
    description: In the order of the legend.
    items:
      type: object
      properties:
        group: { type: string }
        subjects: { type: integer }
        points: { type: integer }
      required: [group, subjects, points]
required: [scale, points, dropped, blq, groups]
