name: syntax
tools:
  - name: a
    command: [grep, --max={{limit}}]
    description: "C:\data"
