{{- if not .Values.tls.secretName -}}
{{- if ne .Values.tls.caKey "ca.crt" -}}
  {{- fail "tls.caKey applies only to a certificate of your own, in tls.secretName" -}}
{{- end -}}
{{- $hosts := include "inquest.tlsHosts" . -}}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "inquest.tlsSecret" .) -}}
{{- $files := $installed.data -}}
{{- /* An upgrade keeps the certificate, since users hold its authority. That authority's key is kept nowhere. */ -}}
{{- if ne (dig "metadata" "annotations" "inquest/hosts" "" $installed) $hosts -}}
  {{- $addresses := list -}}
  {{- $names := list -}}
  {{- range splitList "," $hosts -}}
    {{- if regexMatch "^[0-9.]+$|:" . -}}
      {{- $addresses = append $addresses . -}}
    {{- else -}}
      {{- $names = append $names . -}}
    {{- end -}}
  {{- end -}}
  {{- $authority := genCA (print (include "inquest.name" .) " authority") 3650 -}}
  {{- $made := genSignedCert (include "inquest.name" .) $addresses $names 3650 $authority -}}
  {{- $files = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $made.Cert) "tls.key" (b64enc $made.Key) -}}
{{- end -}}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {{- include "inquest.metadata" (list . "server" "-tls") | nindent 2 }}
  annotations: {inquest/hosts: {{ quote $hosts }}}
data: {{- toYaml $files | nindent 2 }}
{{- end }}
