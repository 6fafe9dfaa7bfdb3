# The 4.19 generator compares `authoritativeAPI`.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  resourceVersion: "1200"
spec:
  clusterID: d95bafc8-f2a4-427b-9cf4-bb99f4bea973
status:
  availableUpdates: []
  desired:
    image: registry.example.com/ocp-release:4.19.6
    version: 4.19.6
  observedGeneration: 1
  versionHash: example
