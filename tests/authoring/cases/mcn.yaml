version: 1
policies: [mcn]

define:
  - &idle
    apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigNode
    metadata: {name: worker-0, generation: 2}
    spec:
      configVersion: {desired: rendered-old}
    status:
      observedGeneration: 3
      configVersion: {current: rendered-old, desired: rendered-old}
      conditions: [{type: Updated, status: "True"}]
  - &node
    apiVersion: v1
    kind: Node
    metadata:
      name: worker-0
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-new
        machineconfiguration.openshift.io/desiredConfig: rendered-new
        machineconfiguration.openshift.io/state: Done
  - &status-moves
    status:
      configVersion: {desired: rendered-new}
      conditions: [{type: Updated, status: "False"}, {type: UpdatePrepared, status: "False"}]
  - &spec-moves
    metadata: {generation: 3}
    spec: {configVersion: {desired: rendered-new}}
  - &ahead {rule: mcn/status-ahead-of-spec, object: MachineConfigNode worker-0, path: /status/configVersion/desired}

cases:
  - name: status that moves first stays reported after spec follows
    objects: [*idle]
    steps:
      - patch: {object: MachineConfigNode worker-0, merge: *status-moves}
        expect: {findings: [*ahead]}
      - patch: {object: MachineConfigNode worker-0, merge: *spec-moves}
    expect:
      findings: [{<<: *ahead, severity: error, data: {certainty: proven}}]

  - name: spec that moves first is sound
    objects: [*idle]
    steps:
      - patch: {object: MachineConfigNode worker-0, merge: *spec-moves}
      - patch: {object: MachineConfigNode worker-0, merge: *status-moves}
    expect: clean

  - name: status that moves before validation is reported on request
    enable: [mcn/status-before-validation]
    objects: [*idle]
    steps:
      - patch: {object: MachineConfigNode worker-0, merge: *spec-moves}
      - patch: {object: MachineConfigNode worker-0, merge: *status-moves}
    expect:
      findings: [{rule: mcn/status-before-validation, object: MachineConfigNode worker-0}]

  - name: spec behind its Node is reported only after the grace period
    time: "2026-03-02T09:00:00Z"
    objects: [*idle, *node]
    steps:
      - wait: 29s
        expect: clean
      - wait: 1s
        expect:
          findings:
            - rule: mcn/spec-behind-node
              object: MachineConfigNode worker-0
              path: /spec/configVersion/desired
              fix: true

  - name: Nodes that may not be read leave the verdict undecided
    objects: [*idle]
    unknown: {Node: forbidden}
    expect:
      undecided: [{rule: mcn/spec-behind-node, object: MachineConfigNode worker-0}]

  - name: admission warns of status ahead of spec, and lets it through
    objects: [*idle]
    steps:
      - admit: {operation: update, subresource: status, object: MachineConfigNode worker-0, merge: *status-moves}
        expect: {denied: false, findings: [*ahead]}
