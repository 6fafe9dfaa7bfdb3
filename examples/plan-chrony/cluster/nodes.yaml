apiVersion: v1
kind: Node
metadata:
  name: worker-0
  resourceVersion: "10"
  labels: {node-role.kubernetes.io/worker: "", topology.kubernetes.io/zone: east-b}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  conditions:
    - {type: Ready, status: "True"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  resourceVersion: "11"
  labels: {node-role.kubernetes.io/worker: "", topology.kubernetes.io/zone: east-a}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  conditions:
    - {type: Ready, status: "True"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  resourceVersion: "12"
  labels: {node-role.kubernetes.io/worker: "", topology.kubernetes.io/zone: east-c}
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  conditions:
    - {type: Ready, status: "True"}
