apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web}
spec:
  containers:
    - name: web
      image: example.org/web:1.4
      resources: {limits: {memory: 256Mi}}
