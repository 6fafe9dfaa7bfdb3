apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.4.2, namespace: ledger, resourceVersion: "7001"}
spec:
  displayName: Ledger
  install: {strategy: deployment}
status:
  phase: Succeeded
  reason: InstallSucceeded
  message: "install strategy completed with no errors"
  lastTransitionTime: "2026-03-02T09:30:00Z"
