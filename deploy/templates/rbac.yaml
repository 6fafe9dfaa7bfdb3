{{- $needs := include "plimsoll.needs" . | fromYaml }}
{{- $home := .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "plimsoll.metadata" . | nindent 2 }}
rules:
  {{- with $needs.cluster }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- range list "validating" "mutating" }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [{{ . }}webhookconfigurations]
    resourceNames: [plimsoll]
    verbs: [get{{ if and $.Values.webhook.enabled $.Values.webhook.managed }}, update{{ end }}]
  {{- end }}
  - apiGroups: [openreports.io]
    resources: [clusterreports]
    resourceNames: [plimsoll]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if .Values.policyObjects }}
  - apiGroups: [plimsoll.dev]
    resources: [policies]
    verbs: [list, watch]
  - apiGroups: [plimsoll.dev]
    resources: [policies/status]
    verbs: [update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-findings-reader
  labels:
    app.kubernetes.io/name: plimsoll
rules:
  - nonResourceURLs: [/findings]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "plimsoll.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll}
subjects:
  - {kind: ServiceAccount, name: plimsoll, namespace: {{ $home | quote }}}
{{- $roles := dict "default" list $home list }}
{{- range $needs.namespaces }}
{{- $_ := set $roles .namespace .rules }}
{{- end }}
{{- range $namespace, $reads := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "plimsoll.metadata" $ | nindent 2 }}
  namespace: {{ $namespace | quote }}
rules:
  {{- if eq $namespace $home }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [plimsoll]
    verbs: [get, update]
  {{- end }}
  {{- with $reads }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "plimsoll.metadata" $ | nindent 2 }}
  namespace: {{ $namespace | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll}
subjects:
  - {kind: ServiceAccount, name: plimsoll, namespace: {{ $home | quote }}}
{{- end }}
