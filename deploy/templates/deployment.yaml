apiVersion: apps/v1
kind: Deployment
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector: {{- include "plimsoll.selector" . | nindent 4 }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plimsoll
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      serviceAccountName: plimsoll
      {{- /* The user and group are left to the namespace's range on OpenShift, and to the image elsewhere. */}}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {{- include "plimsoll.selector" . | nindent 18 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: plimsoll
          image: {{ required "set `image` to one built from the Containerfile" .Values.image | quote }}
          args:
            - serve
            - {{ printf "--listen=%s:8443" .Values.listenHost | quote }}
            - --tls-cert=/etc/plimsoll/tls/tls.crt
            - --tls-key=/etc/plimsoll/tls/tls.key
            - --config=/etc/plimsoll/config/plimsoll.yaml
            - --policies=/etc/plimsoll/policies
            - --log-format=json
            {{- if .Values.policyObjects }}
            - --policy-objects
            {{- end }}
            {{- if not .Values.webhook.enabled }}
            - --no-registration
            {{- else if .Values.webhook.managed }}
            - --manage-registration
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- /* A folder inside the volume, since the cache must be private and the volume's root is not. */}}
            - name: PLIMSOLL_CACHE
              value: /var/cache/plimsoll/private
            {{- with .Values.leaseDuration }}
            - name: PLIMSOLL_LEASE_DURATION
              value: {{ quote . }}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 8443}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- /* No subPath: such a mount never sees a change. */}}
          volumeMounts:
            - {name: tls, mountPath: /etc/plimsoll/tls, readOnly: true}
            - {name: config, mountPath: /etc/plimsoll/config, readOnly: true}
            - {name: policies, mountPath: /etc/plimsoll/policies, readOnly: true}
            - {name: cache, mountPath: /var/cache/plimsoll}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: tls
          secret: {secretName: plimsoll-tls}
        - name: config
          configMap: {name: plimsoll}
        - name: policies
          projected:
            sources:
              {{- range .Values.policyConfigMaps }}
              - configMap: {name: {{ quote . }}, optional: true}
              {{- end }}
        - name: cache
          emptyDir: {}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "plimsoll.namespacedMetadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- /* A broken Plimsoll must not hold up the drain of a node. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {{- include "plimsoll.selector" . | nindent 4 }}
{{- end }}
