apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "7001"}
spec:
  clusterID: 3f6c1f0e-5a52-4c1b-9d55-0b7a2e8c4d19
status:
  observedGeneration: 1
  versionHash: example
  desired: {version: 4.19.3, image: registry.example.com/release:4.19.3}
  availableUpdates: []
  history:
    - {state: Completed, version: 4.19.3, image: registry.example.com/release:4.19.3, startedTime: "2026-03-02T09:30:00Z", completionTime: null, verified: true}
    - {state: Completed, version: 4.18.9, image: registry.example.com/release:4.18.9, startedTime: "2026-01-12T09:00:00Z", completionTime: null, verified: true}
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Failing, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Progressing, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: dns, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.19.3}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
