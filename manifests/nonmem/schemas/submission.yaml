type: object
properties:
  run_dir: { type: string, description: The folder that NONMEM works in. }
  inputs:
    type: array
    description: The files that were copied there. The control stream comes first.
    items:
      type: object
      properties:
        source: { type: string, description: Its path in the project. }
        name: { type: string, description: The copy's name. }
        sha256: { type: string, description: The hash of the source. }
        staged_sha256: { type: string, description: It differs where file names in the copy were rewritten. }
      required: [source, name, sha256, staged_sha256]
required: [run_dir, inputs]
