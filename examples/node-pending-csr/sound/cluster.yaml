# The later request was approved, so the earlier one no longer matters.
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  resourceVersion: "7001"
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1d7f0c52
    machineconfiguration.openshift.io/state: Done
status:
  nodeInfo: {kubeletVersion: v1.31.6}
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: csr-4kq7d, resourceVersion: "7001", creationTimestamp: "2026-03-02T09:35:00Z"}
spec:
  signerName: kubernetes.io/kube-apiserver-client-kubelet
  username: system:serviceaccount:openshift-machine-config-operator:node-bootstrapper
  usages: [digital signature, client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlId01JR1lBZ0VBTURZeEZUQVRCZ05WQkFvTURITjVjM1JsYlRwdWIyUmxjekVkTUJzR0ExVUVBd3dVYzNsegpkR1Z0T201dlpHVTZkMjl5YTJWeUxURXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBVHlBZkppCjlPZ2NXOVRVWkttSGJ6MUxlSVd6cHBEbm11cU5pNG1NRlZlTFB5UEhQRWVpOGFLaG9oQmZ1WXBRdE1yc0Q2Tm4KMjlZVW1vRGhUUndqeVdwRm9BQXdDZ1lJS29aSXpqMEVBd0lEUndBd1JBSWdOKzF0REwyNGFOekxEVWwza1dTcwoxU3lsVnhFVXcxeE5IZUZwOHIzS284WUNJQjZLdVRJRm4vcXlkNG1lQUtMQ3ZqY05zMTJaMGU5dUIzUEhzbjhrCk8vazIKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
status: {}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: csr-x2m9b, resourceVersion: "7001", creationTimestamp: "2026-03-02T09:50:00Z"}
spec:
  signerName: kubernetes.io/kube-apiserver-client-kubelet
  username: system:serviceaccount:openshift-machine-config-operator:node-bootstrapper
  usages: [digital signature, client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlId01JR1lBZ0VBTURZeEZUQVRCZ05WQkFvTURITjVjM1JsYlRwdWIyUmxjekVkTUJzR0ExVUVBd3dVYzNsegpkR1Z0T201dlpHVTZkMjl5YTJWeUxURXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBVHlBZkppCjlPZ2NXOVRVWkttSGJ6MUxlSVd6cHBEbm11cU5pNG1NRlZlTFB5UEhQRWVpOGFLaG9oQmZ1WXBRdE1yc0Q2Tm4KMjlZVW1vRGhUUndqeVdwRm9BQXdDZ1lJS29aSXpqMEVBd0lEUndBd1JBSWdOKzF0REwyNGFOekxEVWwza1dTcwoxU3lsVnhFVXcxeE5IZUZwOHIzS284WUNJQjZLdVRJRm4vcXlkNG1lQUtMQ3ZqY05zMTJaMGU5dUIzUEhzbjhrCk8vazIKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
status:
  conditions: [{type: Approved, status: "True"}]
