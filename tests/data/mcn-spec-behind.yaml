# The node finished an update that never reached its MachineConfigNode's spec.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-0, generation: 2, resourceVersion: "4120"}
spec:
  node: {name: worker-0}
  pool: {name: worker}
  configVersion:
    desired: rendered-worker-1d7f0c52
status:
  observedGeneration: 3
  configVersion: {current: rendered-worker-9e4b6a31, desired: rendered-worker-9e4b6a31}
  conditions:
    - {type: Updated, status: "True", reason: Updated, message: "", lastTransitionTime: "2026-03-02T09:36:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  resourceVersion: "4188"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-9e4b6a31
    machineconfiguration.openshift.io/state: Done
status:
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:50:00Z"}
