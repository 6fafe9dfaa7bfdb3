---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: fixable, namespace: stage, resourceVersion: "1"}
spec:
  act: say
  fix: [[Puppet, [{op: replace, path: /spec/act, value: rest}]]]
