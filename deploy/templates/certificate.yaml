{{- if eq .Values.tls.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec:
  secretName: plimsoll-tls
  dnsNames: [plimsoll.{{ .Release.Namespace }}.svc]
  issuerRef: {{ .Values.tls.issuerRef | default (dict "kind" "Issuer" "name" "plimsoll") | toJson }}
{{- if not .Values.tls.issuerRef }}
  {{- /* A self-signed certificate is its own CA, and the new bundle reaches the API server before the new file reaches
  the pods. Keeping the key keeps the old certificate valid meanwhile. */}}
  privateKey: {rotationPolicy: Never}
  commonName: plimsoll
  isCA: true
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
