apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: trustedregistries
  annotations:
    description: Images come from a trusted registry, and are not `latest`.
spec:
  crd:
    spec:
      names: {kind: TrustedRegistries}
      validation:
        openAPIV3Schema:
          type: object
          required: [registries]
          properties:
            registries: {type: array, items: {type: string}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package trustedregistries

        import data.lib.pods

        violation[{"msg": msg, "details": {"container": container.name}}] {
          container := pods.containers[_]
          not strings.any_prefix_match(container.image, input.parameters.registries)
          msg := sprintf("%v runs %v, which is from none of %v", [container.name, container.image, input.parameters.registries])
        } {
          container := pods.containers[_]
          re_match(`(^[^:@]*|:latest)$`, container.image)
          msg := sprintf("%v runs whatever is latest", [container.name])
        }
      libs:
        - |
          package lib.pods

          containers[container] {
            container := input.review.object.spec[["containers", "initContainers"][_]][_]
          }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TrustedRegistries
metadata:
  name: trusted-registries
spec:
  match:
    kinds:
      - {apiGroups: [""], kinds: [Pod]}
    excludedNamespaces: [kube-*, openshift-*]
  parameters:
    registries: [registry.example.com/]
