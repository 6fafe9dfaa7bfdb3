apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: memoryceiling
  annotations:
    description: Each container has a memory limit, within a ceiling.
spec:
  crd:
    spec:
      names: {kind: MemoryCeiling}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            ceiling: {type: string, default: 1Gi}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: Rego
          source:
            version: v1
            rego: |
              package memoryceiling

              violation contains {"msg": sprintf("%s has no memory limit", [container.name])} if {
                some container in input.review.object.spec.containers
                not container.resources.limits.memory
              }

              violation contains {"msg": sprintf("%s may use %v", [container.name, limit])} if {
                some container in input.review.object.spec.containers
                limit := container.resources.limits.memory
                not units.parse_bytes(limit) <= units.parse_bytes(input.parameters.ceiling)
              }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: MemoryCeiling
metadata:
  name: memory-ceiling
spec:
  enforcementAction: warn
  match:
    kinds:
      - {apiGroups: [""], kinds: [Pod]}
  parameters: {}
