# The workers have been paused since 4.17.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master, resourceVersion: "7001"}
spec:
  configuration: {name: rendered-master-1d7f0c52}
status:
  configuration: {name: rendered-master-1d7f0c52}
  machineCount: 1
  updatedMachineCount: 1
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker, resourceVersion: "7001"}
spec:
  paused: true
  configuration: {name: rendered-worker-9e4b6a31}
status:
  configuration: {name: rendered-worker-1d7f0c52}
  machineCount: 1
  updatedMachineCount: 0
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-0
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
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  resourceVersion: "7001"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  nodeInfo: {kubeletVersion: v1.30.9}
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineHealthCheck
metadata: {name: workers, namespace: openshift-machine-api, resourceVersion: "7001"}
spec:
  selector:
    matchLabels: {machine.openshift.io/cluster-api-machine-role: worker}
  unhealthyConditions: [{type: Ready, status: Unknown, timeout: 300s}]
