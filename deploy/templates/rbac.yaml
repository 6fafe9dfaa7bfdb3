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
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [plimsoll]
    verbs: [get]
  - apiGroups: [openreports.io]
    resources: [clusterreports]
    resourceNames: [plimsoll]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "plimsoll.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll}
subjects:
  - {kind: ServiceAccount, name: plimsoll, namespace: {{ $home | quote }}}
{{- /* Events about cluster-scoped objects belong in `default`. */}}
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
