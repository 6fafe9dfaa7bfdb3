# Early 4.15 compares the whole path of a VM template.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  resourceVersion: "1200"
spec:
  clusterID: cd613e30-d8f1-4adf-91b7-584a2265b1f5
status:
  availableUpdates: null
  desired:
    image: registry.example.com/ocp-release:4.15.0
    version: 4.15.0
  observedGeneration: 1
  versionHash: example
