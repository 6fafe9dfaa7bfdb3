# The change: `plimsoll plan cluster -f chrony.yaml`. It reboots the workers, and a budget would hang one drain.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-chrony
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
        - path: /etc/chrony.conf
          mode: 420
          contents:
            source: data:text/plain;base64,cG9vbCBudHAuZXhhbXBsZS5jb20gaWJ1cnN0CmRyaWZ0ZmlsZSAvdmFyL2xpYi9jaHJvbnkvZHJpZnQK
