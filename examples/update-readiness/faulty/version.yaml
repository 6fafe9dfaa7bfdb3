# Ask with `--target 4.19.3`.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "7001"}
spec:
  clusterID: 3f6c1f0e-5a52-4c1b-9d55-0b7a2e8c4d19
  channel: stable-4.19
status:
  observedGeneration: 1
  versionHash: example
  desired: {version: 4.18.9, image: registry.example.com/release:4.18.9}
  availableUpdates: [{version: 4.19.2, image: registry.example.com/release:4.19.2}]
  conditionalUpdates:
    - release: {version: 4.19.3, image: registry.example.com/release:4.19.3}
      risks: [{name: SlowStorageMount, message: Volumes with many files mount slowly., url: "https://issues.example.com/17", matchingRules: [{type: Always}]}]
      conditions:
        - type: Recommended
          status: "False"
          reason: SlowStorageMount
          message: Volumes with many files mount slowly. https://issues.example.com/17
          lastTransitionTime: "2026-03-02T09:30:00Z"
  history:
    - {state: Completed, version: 4.18.9, image: registry.example.com/release:4.18.9, startedTime: "2026-01-12T09:00:00Z", completionTime: null, verified: true}
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Failing, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Progressing, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: RetrievedUpdates, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - type: Upgradeable
      status: "False"
      reason: AdminAckRequired
      message: "Kubernetes 1.32 removes some APIs. Check that nothing calls them before you acknowledge this."
      lastTransitionTime: "2026-03-02T09:30:00Z"
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster, resourceVersion: "7001"}
spec: {}
status: {infrastructureName: shop-x7k2p, controlPlaneTopology: HighlyAvailable, platformStatus: {type: BareMetal}}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: kube-apiserver, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.18.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.18.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: network, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.18.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: admin-gates, namespace: openshift-config-managed, resourceVersion: "7001"}
data:
  ack-4.18-kube-1.32-api-removals-in-4.19: Kubernetes 1.32 removes some APIs. Check that nothing calls them before you acknowledge this.
---
apiVersion: v1
kind: ConfigMap
metadata: {name: admin-acks, namespace: openshift-config, resourceVersion: "7001"}
