name: commands
x-input: &input
  type: object
  properties: { dose: { type: number }, weight: { type: number } }
  required: [weight]
defaults: { env: { DOSE: "{{dose}}" } }
tools:
  - { name: shifts, description: d, inputSchema: *input, command: [Rscript, f.R, "{{dose}}", "{{weight}}"] }
  - { name: unused, description: d, inputSchema: *input, command: [Rscript, f.R, "{{wieght}}", "{{@root.data}}"] }
  - { name: program, description: d, inputSchema: *input, command: ["run-{{weight}}"] }
  - { name: shell, description: d, inputSchema: *input, command: [bash, -o, pipefail, -ec, "echo {{weight}}"] }
  - { name: r, description: d, inputSchema: *input, command: [env, A=1, "${R:-Rscript}", -e, "1", -e, "f({{weight}})"] }
  - { name: python, description: d, inputSchema: *input, command: [/usr/bin/python3.11, -c, "print({{weight}})"] }
  - { name: awk, description: d, inputSchema: *input, command: [awk, -F, ",", "$1 > {{weight}}"] }
  - { name: piped, description: d, inputSchema: *input, command: { argv: [R, --no-echo], stdin: "f({{weight}})" } }
  - { name: anywhere, description: d, inputSchema: *input, command: { argv: [ls], cwd: "{{weight}}", outputFile: ../x } }
  - { name: switched, description: d, inputSchema: *input, command: [Rscript, f.R, { if: weight, then: ["{{dose}}"] }, "{{weight}}"] }
  - { name: valued, description: d, inputSchema: *input, command: [R, --encoding, UTF-8, -e, "f({{weight}})"] }
  - { name: variable, description: d, inputSchema: *input, command: ["${RSCRIPT}", -e, "f({{weight}})"] }
  - { name: unset, description: d, inputSchema: *input, command: [env, -u, TZ, sh, -c, "echo {{weight}}"] }
  - { name: started, description: d, inputSchema: *input, command: [flock, lock, sh, -c, "echo {{weight}}"] }
  - { name: plain_word, description: d, inputSchema: *input, command: [grep, sed, "{{weight}}"] }
