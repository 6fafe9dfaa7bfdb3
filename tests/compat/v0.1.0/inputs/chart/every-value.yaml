global: {}
image: registry.example.com/plimsoll:frozen
imagePullSecrets: [{name: pull}]
config: {mode: enforce, skip: [pool/paused]}
policyConfigMaps: [team-a, team-b]
needs:
  format: 1
  validating:
    - &webhook
      name: puppets.test.example.plimsoll
      rules: [{apiGroups: [test.example], apiVersions: [v1], resources: [puppets], operations: [CREATE], scope: Namespaced}]
  mutating: [*webhook]
  cluster: [{apiGroups: [test.example], resources: [puppets], verbs: [list, watch]}]
  namespaces:
    - namespace: stage
      rules: [{apiGroups: [test.example], resources: [props], verbs: [get]}]
tls:
  source: cert-manager
  issuerRef: {kind: ClusterIssuer, name: corporate}
  caBundle: ""
webhook: {enabled: true, failurePolicy: Fail, timeoutSeconds: 7}
monitoring: true
replicas: 3
listenHost: 0.0.0.0
extraArgs: [--no-audit]
resources: {requests: {cpu: 1m, memory: 2Mi}, limits: {memory: 3Mi}}
nodeSelector: {role: infra}
tolerations: [{key: infra, operator: Exists}]
priorityClassName: system-cluster-critical
