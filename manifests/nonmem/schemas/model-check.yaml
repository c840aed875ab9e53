type: object
properties:
  control_stream: { type: string, description: Its path in the project. }
  ok: { type: boolean, description: No error was found. NM-TRAN may still refuse the model. }
  errors: { type: array, items: { type: string } }
  inputs:
    type: array
    description: The files that the model reads, where they were found.
    items:
      type: object
      properties:
        record: { type: string, description: Such as $DATA. }
        path: { type: string, description: Its path in the project. }
      required: [record, path]
  outputs:
    type: array
    description: The files that the model writes.
    items:
      type: object
      properties:
        record: { type: string, description: Such as $TABLE. }
        path: { type: string, description: As the model gives it. }
        outside_run_folder: { type: boolean }
      required: [record, path, outside_run_folder]
required: [control_stream, ok, errors, inputs, outputs]
