{{- if .Values.serviceMonitor.enabled -}}
{{- $name := include "inquest.name" . -}}
# The server's metrics need a caller. This one has no rights, and so sees no run.
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "inquest.metadata" (list . "server" "-metrics") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: {{- include "inquest.metadata" (list . "server" "-metrics") | nindent 2 }}
  annotations: {kubernetes.io/service-account.name: {{ $name }}-metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "inquest.monitorMetadata" (list . "server") | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "inquest.selector" (list . "server") | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      authorization: {credentials: {name: {{ $name }}-metrics, key: token}}
      tlsConfig:
        serverName: {{ (urlParse (include "inquest.serverUrl" .)).hostname | quote }}
        {{- with .Values.tls.caKey }}
        ca: {secret: {name: {{ include "inquest.tlsSecret" $ | quote }}, key: {{ quote . }}}}
        {{- end }}
{{- if .Values.agent.enabled }}
---
apiVersion: v1
kind: Service
metadata: {{- include "inquest.metadata" (list . "agent" "-agent") | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "inquest.selector" (list . "agent") | nindent 4 }}
  ports: [{name: metrics, port: 9877}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "inquest.monitorMetadata" (list . "agent") | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "inquest.selector" (list . "agent") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings: [{action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}]
{{- end }}
{{- end }}

{{- define "inquest.monitorMetadata" -}}
{{- $root := first . -}}
namespace: {{ quote $root.Release.Namespace }}
name: {{ include "inquest.name" $root }}-{{ last . }}
labels: {{- merge (include "inquest.labels" . | fromYaml) $root.Values.serviceMonitor.labels | toYaml | nindent 2 }}
{{- end }}
