title: Subject
type: object
properties:
  id: { type: string }
  weight: { type: number, default: 70 }
required: [id]
