{{- $needs := include "plimsoll.needs" . | fromYaml }}
{{- $tls := .Values.tls }}
{{- range $phase, $path := dict "validating" "/validate" "mutating" "/mutate" }}
{{- with and $.Values.webhook.enabled (get $needs $phase) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ title $phase }}WebhookConfiguration
metadata: {{- include "plimsoll.metadata" $ | nindent 2 }}
  {{- if eq $tls.source "service-ca" }}
  annotations:
    service.beta.openshift.io/inject-cabundle: "true"
  {{- else if eq $tls.source "cert-manager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/plimsoll
  {{- end }}
webhooks:
  {{- range . }}
  - {{ toYaml . | indent 4 | trim }}
    clientConfig:
      service: {name: plimsoll, namespace: {{ $.Release.Namespace | quote }}, path: {{ $path }}}
      {{- if eq $tls.source "manual" }}
      caBundle: {{ required "set `tls.caBundle` when `tls.source` is manual" $tls.caBundle | b64enc }}
      {{- end }}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
  {{- end }}
{{- end }}
{{- end }}
