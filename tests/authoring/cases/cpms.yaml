version: 1
policies: [cpms*]

define:
  - &set ControlPlaneMachineSet openshift-machine-api/cluster
  - &activate {operation: update, object: *set, merge: {spec: {state: Active}}}
  - &rollout {rule: cpms/rollout, object: *set}
  - &loop {rule: cpms/recreate-loop, object: *set}

cases:
  - name: a cosmetic rollout on vSphere is predicted, with a fix that settles
    files: [../../../examples/cpms-vsphere-rollout/faulty]
    expect:
      findings:
        - <<: *rollout
          severity: error
          fix: true
          data: {machines: [demo-p6258-master-0, demo-p6258-master-1, demo-p6258-master-2]}

  - name: admission refuses to activate it, unless the rollout is asked for
    files: [../../../examples/cpms-vsphere-rollout/faulty]
    steps:
      - admit: *activate
        expect: {denied: true, findings: [*rollout]}
      - admit:
          <<: *activate
          merge: {metadata: {annotations: {plimsoll/allow-rollout: "true"}}, spec: {state: Active}}
        expect: {denied: false, findings: [*rollout]}

  - name: a set that matches its Machines may be activated
    files: [../../../examples/cpms-vsphere-rollout/sound]
    steps:
      - admit: *activate
        expect: clean
    expect: clean

  - name: Machines that may not be read leave the verdict undecided
    objects:
      - apiVersion: machine.openshift.io/v1
        kind: ControlPlaneMachineSet
        metadata: {name: cluster}
        spec:
          state: Inactive
          replicas: 3
          template:
            machineType: machines_v1beta1_machine_openshift_io
            machines_v1beta1_machine_openshift_io:
              spec: {providerSpec: {value: {kind: VSphereMachineProviderSpec}}}
    unknown: {Machine: forbidden}
    expect:
      undecided: [{object: *set}]

  - name: only the operator's own delete is refused, which ends the recreate loop
    files: [../../../examples/cpms-recreate-loop/faulty]
    steps:
      - admit:
          operation: delete
          object: *set
          user: system:serviceaccount:openshift-machine-api:control-plane-machine-set-operator
        expect: {denied: true, findings: [*loop]}
      - admit: {operation: delete, object: *set}
        expect: clean
    expect:
      findings: [*loop]

  - name: a release that ignores the added field does not loop
    parameters: {openshift-version: "4.20"}
    files: [../../../examples/cpms-recreate-loop/faulty]
    expect: clean

  - name: the loop shows in the operator's log
    files: [../../data/cpms/loop-4.19.log]
    expect:
      findings: [*loop]

  - name: a rollout that waits on a failed Machine is stuck
    files: [../../../examples/cpms-stuck/faulty]
    expect:
      findings: [{rule: cpms/stuck, object: *set, message: master-r4kq9-1}]
