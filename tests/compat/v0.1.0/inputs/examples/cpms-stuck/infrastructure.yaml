apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
  resourceVersion: "510"
spec:
  platformSpec:
    type: GCP
status:
  infrastructureName: demo-h8w5t
  platformStatus:
    type: GCP
