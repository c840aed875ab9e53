name: includes
include: [missing.yaml, none/*.yaml, "toolcast:gti", part.yaml, { form: part.yaml }]
