---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: clean, namespace: stage, resourceVersion: "1"}
spec: {act: rest}
