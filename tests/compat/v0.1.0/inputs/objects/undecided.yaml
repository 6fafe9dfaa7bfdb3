---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: undecided, namespace: elsewhere, resourceVersion: "1"}
spec: {act: look, prop: hat}
