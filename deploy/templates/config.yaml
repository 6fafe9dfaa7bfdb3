apiVersion: v1
kind: ConfigMap
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
data:
  plimsoll.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
