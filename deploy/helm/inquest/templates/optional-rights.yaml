{{- /* Each of these can amount to root on the nodes. */ -}}
{{- $forPeople := .Values.rbac.optionalRoles -}}
{{- if $forPeople }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-probe") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
{{- end }}
{{- if or $forPeople .Values.rbac.volumeStatistics }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-volumes") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
{{- end }}
{{- if .Values.rbac.volumeStatistics }}
---
{{ include "inquest.clusterRoleBinding" (list . "server" "-volumes") }}
{{- end }}
{{- if or $forPeople .Values.acting.fix }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-fix") | nindent 2 }}
rules:
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  # Evicting, restarting a node's plugin and toolkit, and replacing it by Karpenter.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [delete]}
{{- end }}
{{- if .Values.acting.fix }}
---
{{ include "inquest.clusterRoleBinding" (list . "server" "-fix") }}
{{- end }}
{{- if or $forPeople .Values.acting.retryNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-retry") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, patch, delete]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, patch, delete]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [create, patch, delete]}
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, mpijobs, tfjobs, jaxjobs, paddlejobs, xgboostjobs]
    verbs: [create, patch, delete]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [create, patch, delete]}
  # Whether a copy's pods would find one another, and a larger volume.
  - {apiGroups: [""], resources: [services], verbs: [get]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [patch]}
{{- end }}
{{- range .Values.acting.retryNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "inquest.clusterMetadata" (list $ "server" "-retry") | nindent 2 }}
  namespace: {{ quote . }}
{{ include "inquest.grant" (list $ "server" "-retry") }}
{{- end }}
