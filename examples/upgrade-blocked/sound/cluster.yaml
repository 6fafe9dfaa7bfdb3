# A 4.18 cluster that is ready for 4.19.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "8001"}
spec: {clusterID: 3f6c1f0e-5a52-4c1b-9d55-0b7a2e8c4d19}
status:
  observedGeneration: 1
  versionHash: example
  availableUpdates: []
  desired: {version: 4.18.9, image: registry.example.com/release:4.18.9}
  conditions:
    - {type: Progressing, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# Its own operators agree.
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: cloud-credential, resourceVersion: "8002"}
spec: {}
status:
  conditions:
    - type: Upgradeable
      status: "True"
      reason: AsExpected
      message: the credentials are ready
      lastTransitionTime: "2026-03-02T09:30:00Z"
---
# The installed operator supports 4.19.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: ledger.v1.5.0
  namespace: ledger
  resourceVersion: "8003"
  annotations:
    operatorframework.io/properties: '{"properties":[{"type":"olm.maxOpenShiftVersion","value":"4.19"}]}'
spec:
  displayName: Ledger
  install: {strategy: deployment}
status:
  phase: Succeeded
  reason: InstallSucceeded
  lastTransitionTime: "2026-03-02T08:00:00Z"
