name: bench-r
tools:
  - name: add
    description: Add two numbers.
    inputSchema: &numbers
      type: object
      properties: { a: { type: number }, b: { type: number } }
      required: [a, b]
    outputSchema: &sum
      type: object
      properties: { sum: { type: number } }
      required: [sum]
    r: { file: functions.R, function: add }

  - name: add_reused
    description: Add two numbers, in a process that lasts.
    inputSchema: *numbers
    outputSchema: *sum
    r: { file: functions.R, function: add, reuse: true }

  - name: rows
    description: Give a table of some length.
    inputSchema:
      type: object
      properties: { count: { type: integer } }
      required: [count]
    outputSchema:
      type: object
      properties:
        rows:
          type: array
          items:
            type: object
            properties: { id: { type: integer }, conc: { type: number } }
    r: { file: functions.R, function: rows }
    maxOutput: 16MiB
