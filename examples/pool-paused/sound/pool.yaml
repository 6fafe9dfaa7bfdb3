# The pool is paused, but all its nodes have its config.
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
    name: rendered-worker-9e4b6a31
  machineCount: 3
  updatedMachineCount: 3
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2026-03-02T09:30:00Z"}
