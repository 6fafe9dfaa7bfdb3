# The operator asks not to be upgraded, and an old override says that it may be.
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: ledger.v1.4.2, namespace: ledger, generation: 3, resourceVersion: "9101"}
spec:
  overrides:
    - type: Upgradeable
      status: "True"
      reason: Approved
      message: approved for an update that was then put off
      lastTransitionTime: "2026-02-11T16:00:00Z"
  conditions:
    - type: Upgradeable
      status: "False"
      reason: Migrating
      message: the ledger schema is being migrated
      lastTransitionTime: "2026-03-02T09:30:01Z"
status:
  conditions:
    - type: Upgradeable
      status: "False"
      reason: Migrating
      message: the ledger schema is being migrated
      lastTransitionTime: "2026-03-02T09:30:01Z"
      observedGeneration: 3
