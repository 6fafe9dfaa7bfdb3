# The pool has a new config, and the pause keeps its nodes on the old one.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker, resourceVersion: "7001"}
spec:
  paused: true
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/worker: ""}
  configuration: {name: rendered-worker-9e4b6a31}
status:
  configuration:
    name: rendered-worker-1d7f0c52
  machineCount: 3
  updatedMachineCount: 0
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2026-03-02T09:30:00Z"}
