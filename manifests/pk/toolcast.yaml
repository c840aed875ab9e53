name: pk
version: 1.0.0
description: Check, plot and analyse pharmacokinetic data sets in NONMEM layout.
instructions: >-
  Run check_dataset and plot_profiles on a data set before nca or a fit. Units are those of the data
  and are never converted. Pass every warning on to the user. A null means that the value could not be
  estimated; it is not zero. The sample data set is theoph.csv (h, mg/L, doses in mg/kg).
files: [scripts/**]
roots:
  data: ${PK_DATA:-./data}

tools:
  - name: check_dataset
    title: Check a data set
    description: >-
      Count the subjects, doses and observations of a data set in NONMEM layout, list its columns, and
      find what is wrong with it, with line numbers: missing values, scattered IDs, decreasing or
      repeated times, and EVID, MDV and AMT that disagree.
    inputSchema:
      type: object
      properties:
        dataset: &dataset
          type: string
          x-root: data
          description: A CSV file in NONMEM layout with a header, such as theoph.csv. It needs ID, TIME and DV.
        columns: &columns
          type: object
          description: 'The file''s own names for data items, where they differ, as in {"DV": "CONC"}.'
          properties:
            ID: { type: string }
            TIME: { type: string }
            DV: { type: string }
            AMT: { type: string }
            EVID: { type: string }
            MDV: { type: string }
            CMT: { type: string }
            DVID: { type: string }
            RATE: { type: string }
            BLQ: { type: string }
          additionalProperties: false
      required: [dataset]
    outputSchema: { $ref: schemas/check_dataset.yaml }
    r: { file: scripts/check_dataset.R, function: check_dataset }
    asOf: { file: dataset }
    tests:
      - name: finds nothing wrong with Theoph
        arguments: { dataset: theoph.csv }

  - name: plot_profiles
    title: Plot concentration profiles
    description: >-
      Plot concentration against time as an image, with a line for each subject, on a linear or log
      axis and coloured by group. Warns about the observations that a log axis drops.
    inputSchema:
      type: object
      properties:
        dataset: *dataset
        scale:
          type: string
          enum: [linear, log]
          default: linear
          description: The concentration axis.
        group_by:
          type: string
          description: A column with up to 12 values to colour by, such as SEX or CMT. Without it, up to 12 subjects get a colour each.
        where: &where
          type: object
          description: 'Keep only the records, doses too, with these column values, as in {"PERIOD": 1}.'
          additionalProperties: { type: [string, number] }
        analyte: &analyte
          type: object
          description: 'Keep only the observations with these column values, as in {"CMT": 2}. Doses stay.'
          additionalProperties: { type: [string, number] }
        columns: *columns
      required: [dataset]
    outputSchema: { $ref: schemas/plot_profiles.yaml }
    r: { file: scripts/plot_profiles.R, function: plot_profiles }
    asOf: { file: dataset }
    tests:
      - name: warns about zeros on a log axis
        arguments: { dataset: theoph.csv, scale: log, group_by: DOSE }

  - name: nca
    title: Non-compartmental analysis
    description: >-
      Non-compartmental analysis after a single dose: Cmax, Tmax, AUClast, half-life, AUCinf, clearance
      and volume for each subject. The result states its rules. What cannot be estimated is null, with
      the reason; that includes every value of a subject with several doses.
    inputSchema:
      type: object
      properties:
        dataset: *dataset
        auc_method:
          type: string
          enum: [linear, linear_up_log_down]
          default: linear
          description: The trapezoidal rule.
        route:
          type: string
          enum: [extravascular, iv_bolus, infusion]
          description: >-
            How the dose was given. Without it, a dose with a RATE is an infusion, one with the CMT of
            the observations is an IV bolus, and any other is extravascular.
        where: *where
        analyte: *analyte
        columns: *columns
      required: [dataset]
    outputSchema: { $ref: schemas/nca.yaml }
    r: { file: scripts/nca.R, function: nca }
    asOf: { file: dataset }
    tests:
      - name: analyses Theoph
        arguments: { dataset: theoph.csv }

  - name: fit_one_compartment
    title: Fit a one-compartment model
    description: >-
      Fit a population model with one compartment and first-order absorption to single-dose
      extravascular data, by maximum likelihood with nlme. Gives estimates, standard errors, variability
      between subjects and any convergence warnings. Refuses repeated and intravenous doses.
    inputSchema:
      type: object
      properties:
        dataset: *dataset
        random_effects: &random_effects
          type: array
          items: { type: string, enum: [lKe, lKa, lCl] }
          minItems: 1
          uniqueItems: true
          default: [lKa, lCl]
          description: Which of log elimination rate, log absorption rate and log clearance vary between subjects.
        where: *where
        analyte: *analyte
        columns: *columns
      required: [dataset]
    outputSchema: { $ref: schemas/fit_one_compartment.yaml }
    r: { file: scripts/fit_one_compartment.R, function: fit_one_compartment, packages: [nlme] }
    asOf: { file: dataset }
    tests:
      - name: fits Theoph
        arguments: { dataset: theoph.csv }
        tolerance: 1e-3

  - name: bootstrap_fit
    title: Bootstrap the one-compartment fit
    description: >-
      Bootstrap the model of fit_one_compartment: resample subjects with replacement, fit each sample,
      and give percentile intervals and the replicates that failed. The same seed gives the same result.
    inputSchema:
      type: object
      properties:
        dataset: *dataset
        replicates:
          type: integer
          minimum: 2
          maximum: 5000
          default: 200
          description: The number of samples to fit.
        seed:
          type: integer
          minimum: 0
          maximum: 2147483647
          default: 1
          description: The seed of the resampling.
        level:
          type: number
          minimum: 0.5
          exclusiveMaximum: 1
          default: 0.95
          description: The confidence level of the intervals.
        random_effects: *random_effects
        where: *where
        analyte: *analyte
        columns: *columns
      required: [dataset]
    outputSchema: { $ref: schemas/bootstrap_fit.yaml }
    r: { file: scripts/bootstrap_fit.R, function: bootstrap_fit, packages: [nlme] }
    job: true
    asOf: { file: dataset }
    tests:
      - name: bootstraps Theoph
        arguments: { dataset: theoph.csv, replicates: 10, seed: 1 }
        tolerance: 1e-3
