version: 1

define:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: gate, namespace: shop}}
  - &node {apiVersion: v1, kind: Node, metadata: {name: a}}

cases:
  - name: stored objects start no survey
    objects: [*map, *node]
    expect: clean

  - name: a proposal comes with its stored copy
    objects: [*map, *node]
    proposed: [{apiVersion: v1, kind: Node, metadata: {name: a, labels: {rack: "7"}}}]
    expect:
      findings: [{rule: contract/change, object: Node a, data: {stored: true, complete: true, gate: true}}]
