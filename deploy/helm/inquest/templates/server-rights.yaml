# None of these can change a workload or take capacity away.
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "inquest.metadata" (list . "server" "-server") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-read") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods, events, nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [get, list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [list]}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues, clusterqueues], verbs: [get]}
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [list]}
  # What owns pods.
  - {apiGroups: [batch, batch.volcano.sh], resources: [jobs], verbs: [get, list]}
  - {apiGroups: [apps], resources: [statefulsets, replicasets, deployments], verbs: [get, list]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, list]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get, list]}
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, mpijobs, tfjobs, jaxjobs, paddlejobs, xgboostjobs]
    verbs: [get, list]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [get, list]}
  - {apiGroups: [ray.io], resources: [rayjobs, rayclusters], verbs: [get, list]}
  - {apiGroups: [core.polyaxon.com, polyaxon.com], resources: [operations, jobs, kfjobs, clusters], verbs: [get, list]}
  {{- range .Values.rbac.ownerKinds }}
  - {apiGroups: [{{ quote .apiGroup }}], resources: {{ toJson .resources }}, verbs: [get, list]}
  {{- end }}
---
{{ include "inquest.clusterRoleBinding" (list . "server" "-read") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "inquest.clusterMetadata" (list . "server" "-serve") | nindent 2 }}
rules:
  # The verdict, on the workload.
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # Who calls the API, and whose logs they may read.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
{{ include "inquest.clusterRoleBinding" (list . "server" "-serve") }}
