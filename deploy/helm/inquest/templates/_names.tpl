{{/*
What every object's name starts with. A release's name may start with a digit, hold dots and have 53 characters, which a
Service's and a StatefulSet's may not. The shipped alerts also expect scrape jobs that start with "inquest".
*/}}
{{- define "inquest.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (hasPrefix "inquest" $name) -}}
  {{- $name = print "inquest-" $name -}}
{{- end -}}
{{- if gt (len $name) 48 -}}
  {{- $name = print (trunc 40 $name) (sha256sum .Release.Name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "inquest.serviceHost" -}}
{{ include "inquest.name" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "inquest.serverUrl" -}}
{{ .Values.agent.serverUrl | default (printf "https://%s:9876" (include "inquest.serviceHost" .)) }}
{{- end -}}

{{- define "inquest.agentAccount" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "inquest.name" . }}-agent
{{- end -}}

{{- define "inquest.tlsSecret" -}}
{{ .Values.tls.secretName | default (print (include "inquest.name" .) "-tls") }}
{{- end -}}

{{/* The names in the certificate that the chart makes, parted by commas. Loopback is for `kubectl port-forward`. */}}
{{- define "inquest.tlsHosts" -}}
{{- $service := include "inquest.serviceHost" . -}}
{{- $hosts := concat (list $service (print $service ".cluster.local") "localhost" "127.0.0.1") .Values.tls.extraHosts -}}
{{- with .Values.agent.serverUrl -}}
  {{- $hosts = append $hosts (urlParse .).hostname -}}
{{- end -}}
{{- $hosts | uniq | join "," -}}
{{- end -}}

{{/* Takes the root and a component. */}}
{{- define "inquest.selector" -}}
app.kubernetes.io/name: inquest
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Takes the root and a component. */}}
{{- define "inquest.labels" -}}
{{- $root := first . -}}
{{ include "inquest.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end -}}

{{/* The name and labels of an object. Takes the root, a component, and the end of the name. */}}
{{- define "inquest.clusterMetadata" -}}
name: {{ include "inquest.name" (first .) }}{{ last . }}
labels: {{- include "inquest.labels" (initial .) | nindent 2 }}
{{- end -}}

{{/* The same, in the release's namespace. */}}
{{- define "inquest.metadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "inquest.clusterMetadata" . }}
{{- end -}}
