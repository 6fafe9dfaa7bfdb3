apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: ledger, resourceVersion: "7001"}
spec: {name: ledger, channel: stable, source: vendor, sourceNamespace: openshift-marketplace}
status:
  installedCSV: ledger.v1.4.2
  currentCSV: ledger.v1.4.2
  lastUpdated: "2026-03-02T09:30:00Z"
  conditions:
    - {type: CatalogSourcesUnhealthy, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
