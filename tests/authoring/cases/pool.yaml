version: 1
policies: [pool]

cases:
  - name: a paused pool is reported until it is resumed
    files: [../../../examples/pool-paused/faulty]
    steps:
      - expect:
          findings: [{rule: pool/paused, object: MachineConfigPool worker, path: /spec/paused, data: {waiting: 3}}]
      - patch:
          object: MachineConfigPool worker
          merge: {spec: {paused: false}, status: {configuration: {name: rendered-worker-9e4b6a31}, updatedMachineCount: 3}}
    expect: clean

  - name: a drain that a budget blocks is named
    files: [../../../examples/pool-stuck/faulty]
    expect:
      findings:
        - rule: pool/stuck
          object: MachineConfigPool worker
          data: {cause: drain, nodes: [worker-1], budgets: [ledger/ledger-db]}

  - name: a pool that is updating is sound
    files: [../../../examples/pool-stuck/sound]
    expect: clean
