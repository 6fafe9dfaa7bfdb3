needs:
  format: 1
  validating:
    - name: puppets.test.example.plimsoll
      rules: [{apiGroups: [test.example], apiVersions: [v1], resources: [puppets], operations: [CREATE]}]
tls: {source: manual, caBundle: a PEM bundle}
monitoring: false
replicas: 1
