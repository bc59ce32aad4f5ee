{{- if .Values.agent.enabled -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "inquest.metadata" (list . "agent" "-agent") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "agent" "-agent") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
{{ include "inquest.clusterRoleBinding" (list . "agent" "-agent") }}
---
# A role cannot be limited to one node, so this does it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{- include "inquest.clusterMetadata" (list . "agent" "-agent") | nindent 2 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes/status]}
  matchConditions:
    - name: is-agent
      expression: request.userInfo.username == "{{ include "inquest.agentAccount" . }}"
  validations:
    - expression: request.userInfo.extra[?"authentication.kubernetes.io/node-name"].orValue([]) == [object.metadata.name]
      message: an agent may report only on its own node
    - expression: >-
        object.status.conditions.all(c, c.type == "InquestFault" || c in oldObject.status.conditions) &&
        oldObject.status.conditions.all(c, c.type == "InquestFault" || c in object.status.conditions) &&
        object.status.?capacity == oldObject.status.?capacity &&
        object.status.?allocatable == oldObject.status.?allocatable &&
        object.status.?addresses == oldObject.status.?addresses &&
        object.metadata.?labels == oldObject.metadata.?labels
      message: an agent may set only the condition InquestFault
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{- include "inquest.clusterMetadata" (list . "agent" "-agent") | nindent 2 }}
spec: {policyName: {{ include "inquest.name" . }}-agent, validationActions: [Deny]}
{{- end }}
