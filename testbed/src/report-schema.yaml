# The fields of an openreports.io report, held to their types so that the API server checks what the audit writes.
type: object
properties:
  source: {type: string}
  scope: {type: object, additionalProperties: {type: string}}
  configuration: {type: object, x-kubernetes-preserve-unknown-fields: true}
  summary:
    type: object
    properties:
      pass: {type: integer}
      fail: {type: integer}
      warn: {type: integer}
      error: {type: integer}
      skip: {type: integer}
  results:
    type: array
    items:
      type: object
      required: [policy]
      properties:
        source: {type: string}
        policy: {type: string}
        rule: {type: string}
        category: {type: string}
        message: {type: string}
        scored: {type: boolean}
        result: {type: string, enum: [pass, fail, warn, error, skip]}
        severity: {type: string, enum: [critical, high, medium, low, info]}
        properties: {type: object, additionalProperties: {type: string}}
        resources: {type: array, items: {type: object, additionalProperties: {type: string}}}
        timestamp:
          type: object
          required: [seconds, nanos]
          properties:
            seconds: {type: integer}
            nanos: {type: integer}
