# The console made one OperatorGroup, and a manifest another.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: ledger, namespace: ledger, resourceVersion: "7001"}
spec: {targetNamespaces: [ledger]}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: ledger-x7k2p, namespace: ledger, resourceVersion: "7001"}
spec: {targetNamespaces: [ledger]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.4.2, namespace: ledger, resourceVersion: "7001"}
spec:
  displayName: Ledger
  install: {strategy: deployment}
status:
  phase: Failed
  reason: TooManyOperatorGroups
  message: "csv created in namespace with multiple operatorgroups, can't pick one automatically"
  lastTransitionTime: "2026-03-02T09:30:00Z"
