# An operator upgrade, write by write. The old version is about to be replaced.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.4.2, namespace: ledger, resourceVersion: "5201"}
spec:
  displayName: Ledger
  install: {strategy: deployment}
status:
  phase: Replacing
  reason: BeingReplaced
  lastTransitionTime: "2026-03-02T09:30:00Z"
---
# The new version waits for OLM to check the gate.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.5.0, namespace: ledger, resourceVersion: "5202"}
spec:
  displayName: Ledger
  install: {strategy: deployment}
  replaces: ledger.v1.4.2
status:
  phase: Pending
  reason: RequirementsUnknown
  lastTransitionTime: "2026-03-02T09:30:00Z"
---
# The old version closes the gate, since it has work to finish.
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: ledger.v1.4.2, namespace: ledger, generation: 2, resourceVersion: "5203"}
spec:
  conditions:
    - type: Upgradeable
      status: "False"
      reason: Migrating
      message: the ledger schema is being migrated
      lastTransitionTime: "2026-03-02T09:30:01Z"
---
# OLM has not seen that yet, and starts the install.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.5.0, namespace: ledger, resourceVersion: "5204"}
spec:
  displayName: Ledger
  install: {strategy: deployment}
  replaces: ledger.v1.4.2
status:
  phase: InstallReady
  reason: AllRequirementsMet
  lastTransitionTime: "2026-03-02T09:30:02Z"
---
# It acknowledges the condition too late.
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: ledger.v1.4.2, namespace: ledger, generation: 2, resourceVersion: "5205"}
spec:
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
      observedGeneration: 2
