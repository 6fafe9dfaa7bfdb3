version: 1
cases:
  - name: it expects no finding, and gets one
    objects: [{apiVersion: test.example/v1, kind: Puppet, metadata: {name: a, namespace: stage}, spec: {act: say}}]
    expect: clean
