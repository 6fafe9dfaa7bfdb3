apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: orders}
spec: {storageClassName: fast}
