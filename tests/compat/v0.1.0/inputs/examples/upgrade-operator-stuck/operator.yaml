# OLM has found a newer version of an operator whose updates need approval.
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: ledger, resourceVersion: "9001"}
spec: {name: ledger, channel: stable, source: example, sourceNamespace: ledger, installPlanApproval: Manual}
status:
  installedCSV: ledger.v1.4.2
  currentCSV: ledger.v1.5.0
  installPlanRef: {name: install-7k2xq, namespace: ledger}
  lastUpdated: "2026-03-02T09:30:00Z"
---
# Nobody has approved it.
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-7k2xq, namespace: ledger, resourceVersion: "9002", creationTimestamp: "2026-03-02T09:30:00Z"}
spec:
  clusterServiceVersionNames: [ledger.v1.5.0]
  approval: Manual
  approved: false
status: {phase: RequiresApproval, catalogSources: [example]}
