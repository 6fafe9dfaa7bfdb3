# No update is under way, and the kubelet has gone silent.
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  resourceVersion: "7001"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  nodeInfo: {kubeletVersion: v1.31.6}
  conditions:
    - type: Ready
      status: "Unknown"
      reason: NodeStatusUnknown
      message: "Kubelet stopped posting node status."
      lastTransitionTime: "2026-03-02T09:30:00Z"
