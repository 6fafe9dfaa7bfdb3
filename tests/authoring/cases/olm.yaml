version: 1
policies: [olm]

define:
  - &old
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: ledger.v1, namespace: ledger}
    status: {phase: Replacing}
  - &new
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: ledger.v2, namespace: ledger}
    spec: {replaces: ledger.v1}
    status: {phase: Pending}
  - &closed-gate
    apiVersion: operators.coreos.com/v2
    kind: OperatorCondition
    metadata: {name: ledger.v1, namespace: ledger, generation: 2}
    spec:
      conditions: [{type: Upgradeable, status: "False", message: migrating}]
    status:
      conditions: [{type: Upgradeable, status: "False", message: migrating, observedGeneration: 2}]
  - &gate-opens
    object: OperatorCondition ledger/ledger.v1
    merge:
      metadata: {generation: 3}
      spec: {conditions: [{type: Upgradeable, status: "True"}]}
      status: {conditions: [{type: Upgradeable, status: "True", observedGeneration: 3}]}
  - &install
    object: ClusterServiceVersion ledger/ledger.v2
    merge: {status: {phase: InstallReady}}
  - &closed {rule: olm/gate-closed, object: OperatorCondition ledger/ledger.v1, severity: note}
  - &bypassed {rule: olm/gate-bypassed, object: ClusterServiceVersion ledger/ledger.v2, path: /status/phase}

cases:
  - name: an upgrade that waits for the gate is sound
    objects: [*old, *new, *closed-gate]
    steps:
      - expect: {findings: [*closed]}
      - patch: *gate-opens
      - patch: *install
    expect: clean

  - name: an upgrade through a closed gate stays reported after it opens
    objects: [*old, *new, *closed-gate]
    steps:
      - patch: *install
      - patch: *gate-opens
    expect:
      findings: [*bypassed]

  - name: admission holds an upgrade until the gate opens
    objects: [*old, *new, *closed-gate]
    steps:
      - admit: {<<: *install, operation: update, subresource: status}
        expect: {denied: true, findings: [*bypassed]}
      - patch: *gate-opens
      - admit: {<<: *install, operation: update, subresource: status}
        expect: clean

  - name: admission does not take a gate that it cannot read for an open one
    objects: [*old, *new]
    unknown: {OperatorCondition: failed}
    steps:
      - admit: {<<: *install, operation: update, subresource: status}
        expect:
          undecided: [{object: ClusterServiceVersion ledger/ledger.v2}]
