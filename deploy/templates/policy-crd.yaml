{{- if .Values.policyObjects }}
{{ .Files.Get "policy-crd.yaml" }}
{{- end }}
