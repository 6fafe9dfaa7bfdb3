# Every key of version 1.
version: 1
policies: [puppet, every-*]

define:
  - &puppet {apiVersion: test.example/v1, kind: Puppet, metadata: {name: a, namespace: stage}}
  - &prop {apiVersion: test.example/v1, kind: Prop, metadata: {name: hat, namespace: stage}, broken: false}
  - &looking {<<: *puppet, spec: {act: look, prop: hat}}
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: gate, namespace: shop}, data: {state: open}}
  - &echo {rule: contract/echo, object: ConfigMap shop/gate}
  - &undecided {undecided: [{object: Puppet stage/a}]}

cases:
  - name: parameters, and every key of a finding
    parameters: {word: ahoy}
    objects: [{<<: *puppet, spec: {act: say}}]
    expect:
      findings:
        - {rule: puppet/said, object: Puppet stage/a, path: /spec/act, severity: error, message: ahoy, data: {}, fix: false}

  - name: enable and files
    enable: [puppet/shy]
    files: [files/warning.yaml]
    excerpts: [{<<: *puppet, spec: {act: shy}}]
    expect:
      findings:
        - {rule: puppet/shy, object: Puppet stage/a}
        - {rule: puppet/meek, object: Puppet stage/warning}

  - name: proposed
    objects: [*looking, *prop]
    proposed: [{<<: *prop, broken: true}]
    expect:
      findings: [{rule: puppet/said, object: Puppet stage/a, message: "proposal: true"}]

  - name: listed
    listed: [Prop]
    objects: [*looking]
    expect:
      findings: [{rule: puppet/meek, object: Puppet stage/a, message: absent}]

  - {name: forbidden, unknown: {Prop: forbidden}, objects: [*looking], expect: *undecided}
  - {name: not-served, unknown: {Prop: not-served}, objects: [*looking], expect: *undecided}
  - {name: not-synced, unknown: {Prop: not-synced}, objects: [*looking], expect: *undecided}
  - {name: not-collected, unknown: {Prop: not-collected}, objects: [*looking], expect: *undecided}
  - {name: failed, unknown: {Prop: failed}, objects: [*looking], expect: *undecided}

  - name: every key of an undecided verdict
    objects: [*map]
    expect:
      undecided: [{rule: contract/echo, object: ConfigMap shop/gate, reason: Node}]

  - name: time-reached and order-guessed
    time-reached: "1970-01-01T00:00:02Z"
    order-guessed: true
    listed: [Node]
    objects: [*map]
    expect:
      findings: [{<<: *echo, data: {time: -1, reached: 2000000, guessed: 1}}]

  - name: apply, patch, gap and delete
    steps:
      - apply: {<<: *puppet, spec: {act: count}}
      - gap: true
      - patch: {object: Puppet stage/a, merge: {spec: {extent: 1}}}
      - delete: Puppet stage/a
    expect:
      findings: [{rule: puppet/meek, object: Puppet stage/a, message: "Seen, Changed after a gap, Deleted"}]

  - name: wait and time
    time: "2026-01-01T00:00:00Z"
    objects: [{<<: *puppet, spec: {act: wait}}]
    steps:
      - {wait: 5s, expect: clean}
      - time: "2026-01-01T00:01:00Z"
    expect:
      findings: [{rule: puppet/meek, object: Puppet stage/a, message: Recheck}]

  - name: log
    listed: [Node]
    steps:
      - log: {message: map changed, fields: {namespace: shop, name: gate}, time: "1970-01-01T00:00:03Z"}
    expect:
      findings: [{<<: *echo, fix: false}]

  - name: audit
    listed: [Node]
    steps:
      - audit:
          apiVersion: audit.k8s.io/v1
          kind: Event
          stage: ResponseComplete
          verb: delete
          user: {username: admin}
          objectRef: {apiVersion: v1, resource: configmaps, namespace: shop, name: gate}
          responseStatus: {code: 200}
    expect:
      findings: [{<<: *echo, fix: false}]

  - name: admit
    objects: [{<<: *puppet, spec: {act: rest}}]
    steps:
      - admit: {operation: create, object: {<<: *puppet, spec: {act: say}}}
        expect: &denied {denied: true, findings: [{rule: puppet/said, object: Puppet stage/a}]}
      - admit: {operation: update, object: Puppet stage/a, merge: {spec: {act: say}}, user: admin, groups: [staff], dry-run: true}
        expect: *denied
      - admit: {operation: update, object: Puppet stage/a, merge: {spec: {act: say}}, subresource: status}
        expect: {denied: false}
      - admit: {operation: delete, object: Puppet stage/a}
        expect: clean
