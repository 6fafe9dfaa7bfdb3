# Required: an image built from the repository's Containerfile.
image: ""
imagePullSecrets: []

# The contents of plimsoll.yaml. A change takes effect without a restart.
# In warn mode nothing is denied or mutated; set `enforce` once the warnings are the ones you expect.
config:
  mode: warn

# ConfigMaps in the release's namespace whose *.wasm and *.yaml keys are further policies. They need not exist yet.
policyConfigMaps: [plimsoll-policies]

# Installs the definition of `Policy` objects, and runs them.
policyObjects: true

# Cosign public keys in PEM form. With any, a pulled policy runs only with a signature by one of them.
verifyKeys: []

# What the policies must be sent and may read: the output of `plimsoll manifests -o helm`.
# Empty means needs.yaml, which is that output for the bundled policies.
needs: {}

tls:
  # Who issues the serving certificate: service-ca (OpenShift), cert-manager, or manual.
  source: service-ca
  # For cert-manager: the issuer. Empty makes a self-signed one.
  issuerRef: {}
  # For manual: the PEM certificates that signed the one which you put in the Secret plimsoll-tls.
  caBundle: ""

webhook:
  # Without the webhook only the audit runs.
  enabled: true
  # Fail makes the reviewed writes wait whenever Plimsoll is down.
  failurePolicy: Ignore
  timeoutSeconds: 3
  # A label selector for the namespaces whose writes are reviewed at all.
  namespaceSelector: {}
  # The leader keeps the webhooks in step with the policies. That needs the right to change the two configurations.
  managed: false

# A ServiceMonitor and a PrometheusRule. `auto` adds them if the cluster serves monitoring.coreos.com/v1.
monitoring: auto

replicas: 2
# Every address of both families. On nodes with IPv6 turned off in the kernel, use 0.0.0.0.
listenHost: "[::]"
# Further arguments to `plimsoll serve`, such as --policies=oci://REF.
extraArgs: []
# For a registry's login, a certificate authority or a proxy: see docs/deploy.md.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
# Long enough for the leader to ride out the restart of a cluster's only API server.
leaseDuration: 137s
# There is no CPU limit, since a throttled webhook slows the API server.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
nodeSelector: {}
tolerations: []
priorityClassName: ""
