# The catalog's Pod does not serve, so the operator gets no updates.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: vendor, namespace: openshift-marketplace, resourceVersion: "7001"}
spec: {sourceType: grpc, image: registry.example.com/catalogs/vendor:v4.18}
status:
  connectionState: {lastObservedState: TRANSIENT_FAILURE}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: ledger, resourceVersion: "7001"}
spec: {name: ledger, channel: stable, source: vendor, sourceNamespace: openshift-marketplace}
status:
  installedCSV: ledger.v1.4.2
  currentCSV: ledger.v1.4.2
  lastUpdated: "2026-03-02T09:30:00Z"
  conditions:
    - type: CatalogSourcesUnhealthy
      status: "True"
      reason: UnhealthyCatalogSourceFound
      message: "targeted catalogsource openshift-marketplace/vendor unhealthy"
      lastTransitionTime: "2026-03-02T09:30:00Z"
