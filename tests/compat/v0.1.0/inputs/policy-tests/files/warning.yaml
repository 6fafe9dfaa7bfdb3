---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: warning, namespace: stage, resourceVersion: "1"}
spec: {act: echo}
