apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata: {name: ledger, resourceVersion: "7001"}
spec:
  namespace: ledger
  serviceAccount: {name: installer}
  source:
    sourceType: Catalog
    catalog: {packageName: ledger, channels: [stable]}
status:
  conditions:
    - {type: Progressing, status: "True", reason: Succeeded, lastTransitionTime: "2026-03-02T09:30:00Z"}
    - {type: Installed, status: "True", reason: Succeeded, lastTransitionTime: "2026-03-02T09:30:00Z"}
