apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: haslabels
  annotations:
    description: Objects carry some labels.
spec:
  crd:
    spec:
      names: {kind: HasLabels}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            labels: {type: array, items: {type: string}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            variables:
              - name: missing
                expression: variables.params.labels.filter(key, !variables.anyObject.metadata.?labels[?key].hasValue())
            validations:
              - expression: size(variables.missing) == 0
                messageExpression: '"it lacks the labels " + variables.missing.join(", ")'
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: HasLabels
metadata:
  name: has-owner
spec:
  match:
    kinds:
      - {apiGroups: [""], kinds: [Namespace]}
  parameters:
    labels: [owner]
