{{- $needs := include "plimsoll.needs" . | fromYaml }}
{{- $tls := .Values.tls }}
{{- /* The user's selector as expressions, which can be added to any others. */}}
{{- $selector := .Values.webhook.namespaceSelector | default dict }}
{{- $intended := $selector.matchExpressions | default list }}
{{- range $key, $value := $selector.matchLabels }}
{{- $intended = append $intended (dict "key" $key "operator" "In" "values" (list (toString $value))) }}
{{- end }}
{{- range $phase, $path := dict "validating" "/validate" "mutating" "/mutate" }}
{{- $webhooks := get $needs $phase | default list }}
{{- /* A webhook with no rules. The leader copies it, and every replica learns from it what is left out on purpose. */}}
{{- if or $.Values.webhook.managed (and $webhooks $intended) }}
{{- $webhooks = prepend $webhooks (dict "name" "template.webhook.plimsoll") }}
{{- end }}
{{- with and $.Values.webhook.enabled $webhooks }}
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
  {{- if $intended }}
  {{- $own := .namespaceSelector | default dict }}
  {{- $_ := set . "namespaceSelector" (set $own "matchExpressions" (concat ($own.matchExpressions | default list) $intended)) }}
  {{- end }}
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
