apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: knownstorageclass
  annotations:
    description: A claim names a StorageClass that exists.
spec:
  crd:
    spec:
      names: {kind: KnownStorageClass}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package knownstorageclass

        violation[{"msg": msg}] {
          class := input.review.object.spec.storageClassName
          not data.inventory.cluster["storage.k8s.io/v1"].StorageClass[class]
          msg := sprintf("there is no StorageClass %q", [class])
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: KnownStorageClass
metadata:
  name: known-storage-class
spec:
  match:
    kinds:
      - {apiGroups: [""], kinds: [PersistentVolumeClaim]}
