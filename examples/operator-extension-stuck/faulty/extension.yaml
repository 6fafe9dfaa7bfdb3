# The channel's name is mistyped.
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata: {name: ledger, resourceVersion: "7001"}
spec:
  namespace: ledger
  serviceAccount: {name: installer}
  source:
    sourceType: Catalog
    catalog: {packageName: ledger, channels: [stabel]}
status:
  conditions:
    - type: Progressing
      status: "True"
      reason: Retrying
      message: "no bundles found for package \"ledger\" in channels [stabel]"
      lastTransitionTime: "2026-03-02T09:30:00Z"
    - type: Installed
      status: "False"
      reason: Failed
      message: "No bundle installed"
      lastTransitionTime: "2026-03-02T09:30:00Z"
