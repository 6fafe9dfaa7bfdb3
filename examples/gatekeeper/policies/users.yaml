apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: userrange
  annotations:
    description: Containers run as a user in a range.
spec:
  crd:
    spec:
      names: {kind: UserRange}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            ranges:
              type: array
              items: {type: object, properties: {least: {type: integer}, most: {type: integer}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package userrange

        violation[{"msg": msg}] {
          container := input.review.object.spec.containers[_]
          not in_range(user(container), input.parameters.ranges)
          msg := sprintf("%v runs as the user %d", [container.name, user(container)])
        }

        violation[{"msg": msg}] {
          settings := [c.securityContext.privileged | c := input.review.object.spec.containers[_]]
          any(settings)
          msg := sprintf("%d of its containers are privileged", [count([s | s := settings[_]; s])])
        }

        user(container) = container.securityContext.runAsUser {
          true
        } else = input.review.object.spec.securityContext.runAsUser

        in_range(id, ranges) {
          {"least": least, "most": most} := ranges[_]
          least <= id
          (most - id) >= 0
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: UserRange
metadata:
  name: user-range
spec:
  match:
    kinds:
      - {apiGroups: [""], kinds: [Pod]}
  parameters:
    ranges: [{least: 1000, most: 1999}]
