---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: opt-in, namespace: stage, resourceVersion: "1"}
spec: {act: shy}
