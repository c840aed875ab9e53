name: study
version: 1.10
roots:
  data: ${STUDY_DATA:-./data}
  reports: ./reports
defaults: { timeout: 30s }
include:
  - from: tools/*.yaml
    set: { timeout: 2m, env: { SITE: 007 } }
tools:
  - name: search_data
    description: Find the lines of a data file that hold a text.
    inputSchema:
      type: object
      properties:
        text: { type: string, description: What to find. }
        file: { type: string, x-root: data }
        limit: { type: integer, minimum: 1, default: 20 }
        ignore_case: { type: boolean }
      required: [text, file]
    command:
      argv:
        - grep
        - "--max-count={{limit}}"
        - { if: ignore_case, then: [--ignore-case] }
        - "--"
        - {{text}}
        - "{{file}}"
      okExitCodes: [0, 1]
    asOf: { file: file, staleAfter: 7d }
