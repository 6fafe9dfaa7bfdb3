# The override is gone, and the operator decides for itself.
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: ledger.v1.4.2, namespace: ledger, generation: 5, resourceVersion: "9102"}
spec:
  conditions:
    - type: Upgradeable
      status: "True"
      reason: Migrated
      message: the migration is done
      lastTransitionTime: "2026-03-02T09:34:10Z"
status:
  conditions:
    - type: Upgradeable
      status: "True"
      reason: Migrated
      message: the migration is done
      lastTransitionTime: "2026-03-02T09:34:10Z"
      observedGeneration: 5
