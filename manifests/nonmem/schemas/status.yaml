type: object
properties:
  run_id: { $ref: "fields.yaml#/run_id" }
  state: { $ref: "fields.yaml#/state" }
  outcome: { $ref: "fields.yaml#/outcome_if_known" }
  step: { type: [integer, "null"], description: "The current or last estimation step, counted from 1." }
  method: { $ref: "fields.yaml#/method" }
  iteration: { type: [integer, "null"], description: The last one printed. It is negative during burn-in. }
  ofv:
    type: [number, "null"]
    description: While the run goes on, that iteration's value, which is no result. Afterwards the final one.
  objective_kind: { $ref: "fields.yaml#/objective_kind" }
  submission:
    type: [object, "null"]
    description: Null for a run that was found in the project.
    properties:
      control_stream: { type: string, description: The model's path in the project. }
      run_dir: { type: string, description: The folder that NONMEM works in. }
      submitted_at: { type: string }
      started_at: { type: [string, "null"] }
      ended_at: { type: [string, "null"] }
      scheduler_id: { type: [string, "null"], description: Slurm's id for the job. }
      log_tail: { type: string, description: The last lines that nmfe printed. }
    required: [control_stream, run_dir, submitted_at, started_at, ended_at, scheduler_id, log_tail]
required: [run_id, state, outcome, step, method, iteration, ofv, objective_kind, submission]
