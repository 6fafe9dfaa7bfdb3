# One MachineConfigNode, write by write. First the node is at rest.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-0, generation: 2, resourceVersion: "4100"}
spec:
  node: {name: worker-0}
  pool: {name: worker}
  configVersion:
    desired: rendered-worker-1d7f0c52
status:
  observedGeneration: 3
  configVersion:
    current: rendered-worker-1d7f0c52
    desired: rendered-worker-1d7f0c52
  conditions:
    - {type: Updated, status: "True", reason: Updated, message: "", lastTransitionTime: "2026-03-02T08:00:00Z"}
    - {type: UpdatePrepared, status: "False", reason: NotYetOccurred, message: "", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# An update starts. Status names the new config, and spec does not.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-0, generation: 2, resourceVersion: "4107"}
spec:
  node: {name: worker-0}
  pool: {name: worker}
  configVersion:
    desired: rendered-worker-1d7f0c52
status:
  observedGeneration: 3
  configVersion:
    current: rendered-worker-1d7f0c52
    desired: rendered-worker-9e4b6a31
  conditions:
    - {type: Updated, status: "False", reason: Updated, message: "", lastTransitionTime: "2026-03-02T09:30:01Z"}
    - {type: UpdatePrepared, status: "False", reason: NotYetOccurred, message: "", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
# The daemon validates the config.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-0, generation: 2, resourceVersion: "4109"}
spec:
  node: {name: worker-0}
  pool: {name: worker}
  configVersion:
    desired: rendered-worker-1d7f0c52
status:
  observedGeneration: 3
  configVersion:
    current: rendered-worker-1d7f0c52
    desired: rendered-worker-9e4b6a31
  conditions:
    - {type: Updated, status: "False", reason: Updated, message: "", lastTransitionTime: "2026-03-02T09:30:01Z"}
    - {type: UpdatePrepared, status: "True", reason: UpdatePrepared, message: "", lastTransitionTime: "2026-03-02T09:30:04Z"}
---
# Only now does spec follow, which leaves no trace of the fault.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-0, generation: 3, resourceVersion: "4110"}
spec:
  node: {name: worker-0}
  pool: {name: worker}
  configVersion:
    desired: rendered-worker-9e4b6a31
status:
  observedGeneration: 3
  configVersion:
    current: rendered-worker-1d7f0c52
    desired: rendered-worker-9e4b6a31
  conditions:
    - {type: Updated, status: "False", reason: Updated, message: "", lastTransitionTime: "2026-03-02T09:30:01Z"}
    - {type: UpdatePrepared, status: "True", reason: UpdatePrepared, message: "", lastTransitionTime: "2026-03-02T09:30:04Z"}
