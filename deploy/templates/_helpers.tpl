{{/* Every object is named plimsoll, as the audit's Lease and report are: a cluster has one installation. */}}
{{- define "plimsoll.metadata" -}}
name: plimsoll
labels:
  app.kubernetes.io/name: plimsoll
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "plimsoll.namespacedMetadata" -}}
{{ include "plimsoll.metadata" . }}
namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "plimsoll.selector" -}}
matchLabels:
  app.kubernetes.io/name: plimsoll
{{- end }}

{{- define "plimsoll.needs" -}}
{{ .Values.needs | default (.Files.Get "needs.yaml" | fromYaml).needs | toYaml }}
{{- end }}
