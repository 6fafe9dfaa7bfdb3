apiVersion: v1
kind: Service
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
  {{- if eq .Values.tls.source "service-ca" }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: plimsoll-tls
  {{- end }}
spec:
  selector:
    app.kubernetes.io/name: plimsoll
  ports:
    - {name: https, port: 443, targetPort: https}
