# With this too, chronyd restarts and no Node drains: `plimsoll plan cluster -f restart-chronyd.yaml -f chrony.yaml`.
apiVersion: operator.openshift.io/v1
kind: MachineConfiguration
metadata:
  name: cluster
spec:
  nodeDisruptionPolicy:
    files:
      - path: /etc/chrony.conf
        actions:
          - type: Restart
            restart:
              serviceName: chronyd.service
