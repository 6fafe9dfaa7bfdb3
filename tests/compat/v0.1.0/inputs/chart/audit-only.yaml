needs:
  format: 1
  validating: [{name: puppets.test.example.plimsoll}]
tls: {source: cert-manager}
webhook: {enabled: false}
monitoring: auto
