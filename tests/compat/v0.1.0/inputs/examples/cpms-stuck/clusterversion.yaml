# Any release behaves like this.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  resourceVersion: "1200"
spec:
  clusterID: a02f34a6-795b-429e-9a9a-80fdea7b5bf5
status:
  availableUpdates: []
  desired:
    image: registry.example.com/ocp-release:4.21.3
    version: 4.21.3
  observedGeneration: 1
  versionHash: example
