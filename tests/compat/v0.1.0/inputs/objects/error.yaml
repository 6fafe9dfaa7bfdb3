---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: error, namespace: stage, resourceVersion: "1"}
spec: {act: say}
---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: waived, namespace: stage, resourceVersion: "1"}
spec: {act: say}
---
apiVersion: test.example/v1
kind: Puppet
metadata: {name: expired, namespace: stage, resourceVersion: "1"}
spec: {act: say}
