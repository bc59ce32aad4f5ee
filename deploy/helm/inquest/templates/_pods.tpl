{{/* What the server's and the agent's pods have in common. */}}

{{- define "inquest.image" -}}
{{- $image := .Values.image -}}
image: "{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}"
imagePullPolicy: {{ $image.pullPolicy }}
{{- end -}}

{{/* Takes the root and a component. The checksum restarts the pods when their settings or the certificate's names change. */}}
{{- define "inquest.podMetadata" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) -}}
{{- $read := print (include (printf "inquest.%sSettings" (last .)) $root) (include "inquest.tlsHosts" $root) -}}
labels: {{- merge (include "inquest.labels" . | fromYaml) $own.podLabels | toYaml | nindent 2 }}
annotations: {{- merge (dict "checksum/settings" (sha256sum $read)) $own.podAnnotations | toYaml | nindent 2 }}
{{- end -}}

{{/* Takes the root and a component. */}}
{{- define "inquest.podSpec" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) -}}
serviceAccountName: {{ include "inquest.name" $root }}-{{ last . }}
{{- /* A Service's name would become variables that start with INQUEST_, which are settings. */}}
enableServiceLinks: false
{{- with $root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "affinity" "tolerations" "priorityClassName" }}
{{- with get $own $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end -}}
