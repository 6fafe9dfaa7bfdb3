apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "1"}
status:
  desired: {version: 4.20.3}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker, resourceVersion: "2"}
spec:
  machineConfigSelector:
    matchLabels: {machineconfiguration.openshift.io/role: worker}
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/worker: ""}
  configuration: {name: rendered-worker-1d7f0c52}
status:
  configuration: {name: rendered-worker-1d7f0c52}
  machineCount: 3
  updatedMachineCount: 3
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 00-worker
  resourceVersion: "3"
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  osImageURL: registry.example.com/rhcos:4.20
  config:
    ignition: {version: 3.5.0}
    storage:
      files:
        - {path: /etc/motd, mode: 420, overwrite: true, contents: {source: "data:,Welcome%0A"}}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-worker-1d7f0c52, resourceVersion: "4"}
spec:
  osImageURL: registry.example.com/rhcos:4.20
  config:
    ignition: {version: 3.5.0}
    storage:
      files:
        - {path: /etc/motd, mode: 420, overwrite: true, contents: {source: "data:,Welcome%0A"}}
