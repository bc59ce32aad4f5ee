{{/* The rest of a binding. Takes the root, the component whose account gets the role, and the end of the role's name. */}}
{{- define "inquest.grant" -}}
{{- $name := include "inquest.name" (first .) -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}{{ last . }}}
subjects: [{kind: ServiceAccount, name: {{ $name }}-{{ index . 1 }}, namespace: {{ (first .).Release.Namespace | quote }}}]
{{- end -}}

{{/* Takes the same. */}}
{{- define "inquest.clusterRoleBinding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "inquest.clusterMetadata" . | nindent 2 }}
{{ include "inquest.grant" . }}
{{- end -}}
