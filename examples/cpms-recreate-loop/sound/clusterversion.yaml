# The fix: from 4.20 the generator ignores `authoritativeAPI`.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  resourceVersion: "1200"
spec:
  clusterID: d95bafc8-f2a4-427b-9cf4-bb99f4bea973
status:
  availableUpdates: null
  desired:
    image: registry.example.com/ocp-release:4.20.0
    version: 4.20.0
  observedGeneration: 1
  versionHash: example
