# The channel does not have the cluster's own release.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version, resourceVersion: "7001"}
spec:
  clusterID: 3f6c1f0e-5a52-4c1b-9d55-0b7a2e8c4d19
  channel: stable-4.17
status:
  observedGeneration: 1
  versionHash: example
  desired: {version: 4.18.9, image: registry.example.com/release:4.18.9}
  availableUpdates: []
  history:
    - {state: Completed, version: 4.18.9, image: registry.example.com/release:4.18.9, startedTime: "2026-01-12T09:00:00Z", completionTime: null, verified: true}
  conditions:
    - type: RetrievedUpdates
      status: "False"
      reason: VersionNotFound
      message: "Unable to retrieve available updates: currently reconciling cluster version 4.18.9 not found in the \"stable-4.17\" channel"
      lastTransitionTime: "2026-03-02T09:30:00Z"
