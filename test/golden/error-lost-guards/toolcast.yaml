name: guards
roots: { data: ./data }
include:
  - "*.yaml"
  - blinded.yaml
  - { from: blinded.yaml, set: { scopes: [unblinded] } }
tools:
  - name: paths
    description: Paths that no call would confine.
    inputSchema:
      type: object
      properties:
        named: { type: object, unevaluatedProperties: { type: string, x-root: data } }
        keys: { type: object, propertyNames: { type: string, x-root: data } }
    command: { argv: [cat], stdin: json }
