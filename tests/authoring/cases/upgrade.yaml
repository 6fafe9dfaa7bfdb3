version: 1
policies: [upgrade]

cases:
  - name: each operator that blocks an update is named
    files: [../../../examples/upgrade-blocked/faulty]
    expect:
      findings:
        - {rule: upgrade/blocked, object: ClusterOperator cloud-credential}
        - {rule: upgrade/blocked, object: ClusterServiceVersion ledger/ledger.v1.4.2, data: {maximum: "4.18"}}

  - name: a plan that waits for approval is reported until it has it
    files: [../../../examples/upgrade-operator-stuck/faulty]
    steps:
      - expect:
          findings: [{rule: upgrade/operator-stuck, object: InstallPlan ledger/install-7k2xq, path: /spec/approved}]
      - patch: {object: InstallPlan ledger/install-7k2xq, merge: {spec: {approved: true}, status: {phase: Complete}}}
    expect: clean

  - name: an override is reported until it is removed
    files: [../../../examples/upgrade-override-left/faulty]
    steps:
      - expect:
          findings: [{rule: upgrade/override-left, object: OperatorCondition ledger/ledger.v1.4.2}]
      - patch: {object: OperatorCondition ledger/ledger.v1.4.2, merge: {spec: {overrides: null}}}
    expect: clean
