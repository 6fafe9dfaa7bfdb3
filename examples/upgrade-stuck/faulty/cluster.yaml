# The update waits on an operator, that on a pool, the pool on a Node, and the Node on a Pod and its budget.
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
    - {state: Partial, version: 4.19.3, image: registry.example.com/release:4.19.3, startedTime: "2026-03-02T09:30:00Z", completionTime: null, verified: true}
    - {state: Completed, version: 4.18.9, image: registry.example.com/release:4.18.9, startedTime: "2026-01-12T09:00:00Z", completionTime: null, verified: true}
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - type: Failing
      status: "True"
      reason: ClusterOperatorDegraded
      message: "Cluster operator machine-config is degraded"
      lastTransitionTime: "2026-03-02T12:00:00Z"
    - type: Progressing
      status: "True"
      message: "Working towards 4.19.3: 706 of 901 done (78% complete), waiting on machine-config"
      lastTransitionTime: "2026-03-02T09:30:00Z"
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config, resourceVersion: "7001"}
spec: {}
status:
  versions: [{name: operator, version: 4.18.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - type: Degraded
      status: "True"
      reason: RequiredPoolsFailed
      message: "Unable to apply 4.19.3: error MachineConfigPool master is not ready, retrying"
      lastTransitionTime: "2026-03-02T11:15:00Z"
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master, resourceVersion: "7001"}
spec:
  configuration: {name: rendered-master-9e4b6a31}
status:
  configuration: {name: rendered-master-1d7f0c52}
  machineCount: 3
  updatedMachineCount: 0
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2026-03-02T10:10:00Z"}
    - type: NodeDegraded
      status: "True"
      message: "Node master-1 is reporting: \"failed to drain node: master-1 after 1 hour. Please see machine-config-controller logs for more information\""
      lastTransitionTime: "2026-03-02T11:12:00Z"
    - {type: Degraded, status: "True", lastTransitionTime: "2026-03-02T11:12:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  resourceVersion: "7001"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-master-9e4b6a31
    machineconfiguration.openshift.io/state: Degraded
    machineconfiguration.openshift.io/reason: "failed to drain node: master-1 after 1 hour. Please see machine-config-controller logs for more information"
    machineconfiguration.openshift.io/desiredDrain: drain-rendered-master-9e4b6a31
spec: {unschedulable: true}
status:
  nodeInfo: {kubeletVersion: v1.31.6}
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-0, namespace: shop, resourceVersion: "7001", labels: {app: ledger}}
spec:
  nodeName: master-1
  containers: [{name: ledger, image: registry.example.com/ledger}]
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop, resourceVersion: "7001"}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger}
status: {currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0, expectedPods: 1}
