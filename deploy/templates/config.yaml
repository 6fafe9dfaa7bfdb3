{{- $config := deepCopy .Values.config }}
{{- with .Values.verifyKeys }}
{{- $_ := set $config "verify-keys" (concat (get $config "verify-keys" | default list) .) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
data:
  plimsoll.yaml: |
    {{- toYaml $config | nindent 4 }}
