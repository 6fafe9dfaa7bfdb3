# A pool in the middle of a healthy update.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker, resourceVersion: "7001"}
spec:
  paused: false
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/worker: ""}
  configuration: {name: rendered-worker-9e4b6a31}
status:
  configuration:
    name: rendered-worker-1d7f0c52
  machineCount: 3
  updatedMachineCount: 1
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2026-03-02T09:30:00Z"}
    - {type: Updating, status: "True", lastTransitionTime: "2026-03-02T09:30:00Z"}
    - {type: NodeDegraded, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# This node is up to date.
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  resourceVersion: "7010"
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/state: Done
spec: {unschedulable: false}
status:
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# This one is being drained.
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  resourceVersion: "7011"
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/state: Working
    machineconfiguration.openshift.io/desiredDrain: drain-rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-1d7f0c52
spec: {unschedulable: true}
status:
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# This one waits for its turn.
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  resourceVersion: "7012"
  labels: {node-role.kubernetes.io/worker: ""}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
spec: {unschedulable: false}
status:
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# The drain began a minute ago.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-1, generation: 3, resourceVersion: "7021"}
spec:
  node: {name: worker-1}
  pool: {name: worker}
  configVersion: {desired: rendered-worker-9e4b6a31}
status:
  observedGeneration: 4
  configVersion: {current: rendered-worker-1d7f0c52, desired: rendered-worker-9e4b6a31}
  conditions:
    - {type: Updated, status: "False", reason: Updated, message: "", lastTransitionTime: "2026-03-02T09:40:00Z"}
    - type: Drained
      status: Unknown
      reason: UpdateExecutedDrained
      message: Draining node.
      lastTransitionTime: "2026-03-02T09:41:00Z"
---
# The workload has a pod to spare.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger-db, namespace: ledger, resourceVersion: "7031"}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger-db}
status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
