apiVersion: apiserver.openshift.io/v1
kind: APIRequestCount
metadata: {name: flowschemas.v1beta3.flowcontrol.apiserver.k8s.io, resourceVersion: "7001"}
spec: {}
status:
  removedInRelease: "1.32"
  requestCount: 48
  last24h:
    - byNode:
        - nodeName: 10.0.0.4
          byUser:
            - {username: "system:serviceaccount:shop:exporter", userAgent: exporter/0.9, requestCount: 48}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: etcd-guard, namespace: openshift-etcd, resourceVersion: "7001"}
spec:
  minAvailable: 2
  selector:
    matchLabels: {app: etcd-guard}
status: {currentHealthy: 3, desiredHealthy: 2, disruptionsAllowed: 1, expectedPods: 3}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop, resourceVersion: "7001"}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger}
status: {currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0, expectedPods: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-0, namespace: shop, resourceVersion: "7001", labels: {app: ledger}}
spec:
  nodeName: worker-0
  containers: [{name: ledger, image: registry.example.com/ledger}]
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: ledger, resourceVersion: "7001"}
spec: {name: ledger, channel: stable, source: vendor, sourceNamespace: openshift-marketplace}
status:
  installedCSV: ledger.v1.4.2
  currentCSV: ledger.v1.4.2
  lastUpdated: "2026-03-02T09:30:00Z"
  conditions:
    - {type: CatalogSourcesUnhealthy, status: "False", lastTransitionTime: "2026-03-02T08:00:00Z"}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequestList
items: []
