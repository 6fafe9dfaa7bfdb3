apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: router, namespace: openshift-ingress, generation: 1, resourceVersion: "22"}
spec:
  maxUnavailable: 50%
  selector:
    matchLabels: {app: router}
status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop, generation: 1, resourceVersion: "20"}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger}
status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: ledger-0
  namespace: shop
  resourceVersion: "21"
  labels: {app: ledger}
spec:
  nodeName: worker-2
  containers:
    - {name: ledger, image: registry.example.com/ledger:1.4}
status:
  phase: Running
  conditions:
    - {type: Ready, status: "True"}
