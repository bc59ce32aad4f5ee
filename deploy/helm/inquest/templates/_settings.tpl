{{/*
A component's config.yaml: its free-form settings, with the chart's own added. Takes the root, the component, and the
chart's own by their dotted keys, of which the empty ones are left out.
*/}}
{{- define "inquest.settingsFile" -}}
{{- $component := index . 1 -}}
{{- $settings := deepCopy (get (first .).Values $component).settings -}}
{{- range $path, $value := last . -}}
  {{- if $value -}}
    {{- $keys := splitList "." $path -}}
    {{- $group := $settings -}}
    {{- range initial $keys -}}
      {{- $_ := set $group . (get $group . | default dict) -}}
      {{- $group = get $group . -}}
    {{- end -}}
    {{- if or (hasKey $group (last $keys)) (hasKey $settings $path) -}}
      {{- fail (printf "%s.settings.%s is set by the chart, from its other values" $component $path) -}}
    {{- end -}}
    {{- $_ := set $group (last $keys) $value -}}
  {{- end -}}
{{- end -}}
{{- toYaml $settings -}}
{{- end -}}

{{- define "inquest.serverSettings" -}}
{{- $tokens := list -}}
{{- range $index, $token := .Values.server.tokens -}}
  {{- $tokens = append $tokens (set (omit $token "secretName") "token_file" (printf "/etc/inquest/tokens/%d" $index)) -}}
{{- end -}}
{{- include "inquest.settingsFile" (list . "server" (dict
  "schema" "inquest.config/v1"
  "state_dir" "/var/lib/inquest"
  "serve.listen" ":9876"
  "serve.schedulers" (list "kubernetes")
  "serve.tls_certificate" "/etc/inquest/tls.crt"
  "serve.tls_key" "/etc/inquest/tls.key"
  "serve.agent_account" (include "inquest.agentAccount" .)
  "serve.tokens" $tokens
  "s3.url" .Values.s3.url
  "s3.bucket" .Values.s3.bucket
  "s3.region" .Values.s3.region
  "s3.prefix" .Values.s3.prefix
  "series.url" .Values.series.url
  "series.write_url" .Values.series.writeUrl
  "series.token_file" (and .Values.series.secretName "/etc/inquest/series.token")
)) -}}
{{- end -}}

{{- define "inquest.agentSettings" -}}
{{- include "inquest.settingsFile" (list . "agent" (dict
  "schema" "inquest.config/v1"
  "state_dir" "/var/lib/inquest"
  "root" "/host"
  "agent.kubernetes" true
  "agent.listen" ":9877"
  "agent.kubelet_dir" "/var/lib/kubelet"
  "agent.pod_logs_dir" "/var/log/pods"
  "server.url" (include "inquest.serverUrl" .)
  "server.ca_file" (and .Values.tls.caKey "/etc/inquest/ca.crt")
  "server.token_file" "/var/run/secrets/kubernetes.io/serviceaccount/token"
)) -}}
{{- end -}}
