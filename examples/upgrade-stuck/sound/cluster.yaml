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
metadata: {name: machine-config, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.19.3}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master, resourceVersion: "7001"}
spec:
  configuration: {name: rendered-master-1d7f0c52}
status:
  configuration: {name: rendered-master-1d7f0c52}
  machineCount: 3
  updatedMachineCount: 3
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  resourceVersion: "7001"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  nodeInfo: {kubeletVersion: v1.31.6}
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop, resourceVersion: "7001"}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger}
status: {currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1, expectedPods: 2}
