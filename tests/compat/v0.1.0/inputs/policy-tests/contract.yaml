version: 1

define:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: gate, namespace: shop}, data: {state: open}}
  - &node {apiVersion: v1, kind: Node, metadata: {name: a}}
  - &echo {rule: contract/echo, object: ConfigMap shop/gate, path: /data/state, severity: warning}

cases:
  - name: events, lookups, memory and the clock reach it
    time: "1970-01-01T00:00:01Z"
    parameters: {greeting: ahoy}
    objects: [*map, *node]
    steps:
      - expect:
          findings:
            - <<: *echo
              message: ahoy gate
              fix: true
              data: {calls: 1, nodes: 1, named: 1, old: 0, time: 1000000, reached: 1000000, covered: 0}
      - wait: 1m
        expect:
          findings: [{<<: *echo, data: {calls: 2, time: 61000000}}]
      - patch: {object: ConfigMap shop/gate, merge: {data: {state: shut}}}
        expect:
          findings: [{<<: *echo, data: {calls: 3, old: 1}}]
      - patch: {object: ConfigMap shop/gate, merge: {data: {state: quiet}}}
    expect: clean

  - name: a lookup can be unknown
    objects: [*map]
    expect:
      undecided: [{rule: contract/echo, object: ConfigMap shop/gate}]

  - name: it can deny
    objects: [*map, *node]
    steps:
      - admit: {operation: update, object: ConfigMap shop/gate, merge: {data: {state: shut}}}
        expect: {denied: true, findings: [*echo]}
    expect:
      findings: [*echo]
