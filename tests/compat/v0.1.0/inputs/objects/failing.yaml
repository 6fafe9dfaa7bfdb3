---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: failing, namespace: stage, resourceVersion: "1"}
spec: {act: fail}
