apiVersion: v1
kind: ConfigMap
metadata: {name: gate, namespace: shop, resourceVersion: "1"}
data:
  state: open
---
apiVersion: v1
kind: Node
metadata: {name: a, resourceVersion: "1"}
