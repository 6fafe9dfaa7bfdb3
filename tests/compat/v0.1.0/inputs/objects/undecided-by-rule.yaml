apiVersion: v1
kind: ConfigMap
metadata: {name: without-nodes, namespace: shop, resourceVersion: "1"}
data:
  state: open
