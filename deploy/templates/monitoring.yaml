{{- $wanted := toString .Values.monitoring }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1")) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec:
  selector: {{- include "plimsoll.selector" . | nindent 4 }}
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        serverName: plimsoll.{{ .Release.Namespace }}.svc
        {{- if eq .Values.tls.source "service-ca" }}
        ca: {configMap: {name: openshift-service-ca.crt, key: service-ca.crt}}
        {{- else }}
        ca: {secret: {name: plimsoll-tls, key: ca.crt}}
        {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec: {{- .Files.Get "alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
