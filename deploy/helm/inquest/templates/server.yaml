{{- $server := .Values.server -}}
{{- $name := include "inquest.name" . -}}
{{- if and (gt (int $server.replicas) 1) (not (and .Values.postgres.secretName .Values.s3.url)) -}}
  {{- fail "server.replicas above 1 needs postgres.secretName and s3.url, since each replica would keep a store of its own" -}}
{{- end -}}
# A Secret, since settings can hold tokens and webhooks' addresses.
apiVersion: v1
kind: Secret
metadata: {{- include "inquest.metadata" (list . "server" "-server-settings") | nindent 2 }}
stringData:
  config.yaml: | {{- include "inquest.serverSettings" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "inquest.metadata" (list . "server" "") | nindent 2 }}
  {{- with $server.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $server.service.type }}
  selector: {{- include "inquest.selector" (list . "server") | nindent 4 }}
  ports: [{name: https, port: 9876, appProtocol: https}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "inquest.metadata" (list . "server" "") | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ int $server.replicas }}
  # In order, a pod that bad settings keep from starting would never be replaced by one with good ones.
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {{- include "inquest.selector" (list . "server") | nindent 6 }}
  template:
    metadata: {{- include "inquest.podMetadata" (list . "server") | nindent 6 }}
    spec: {{- include "inquest.podSpec" (list . "server") | nindent 6 }}
      securityContext: {{- toYaml $server.podSecurityContext | nindent 8 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "inquest.selector" (list . "server") | nindent 14 }}
      containers:
        - name: server
          {{- include "inquest.image" . | nindent 10 }}
          args: [serve]
          env:
            - {name: INQUEST_CONFIG, value: /etc/inquest/config.yaml}
            {{- with .Values.postgres.secretName }}
            - name: INQUEST_POSTGRES_URL
              valueFrom: {secretKeyRef: {name: {{ quote . }}, key: {{ quote $.Values.postgres.secretKey }}}}
            {{- end }}
            {{- with $secret := .Values.s3.secretName }}
            {{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
            - name: {{ . }}
              valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: {{ . }}}}
            {{- end }}
            {{- end }}
            {{- with $server.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports: [{name: https, containerPort: 9876}]
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml $server.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/inquest}
            - {name: settings, mountPath: /etc/inquest, readOnly: true}
            # SQLite sorts large results there.
            - {name: tmp, mountPath: /tmp}
            {{- with $server.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: settings
          projected:
            sources:
              - secret: {name: {{ $name }}-server-settings}
              - secret:
                  name: {{ include "inquest.tlsSecret" . | quote }}
                  items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
              {{- range $index, $token := $server.tokens }}
              - secret: {name: {{ quote $token.secretName }}, items: [{key: token, path: tokens/{{ $index }}}]}
              {{- end }}
              {{- with .Values.series.secretName }}
              - secret: {name: {{ quote . }}, items: [{key: token, path: series.token}]}
              {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- if not $server.persistence.enabled }}
        - {name: state, emptyDir: {}}
        {{- end }}
        {{- with $server.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- if $server.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $server.persistence.size }}}}
        {{- with $server.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
{{- if gt (int $server.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "inquest.metadata" (list . "server" "") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "inquest.selector" (list . "server") | nindent 6 }}
{{- end }}
