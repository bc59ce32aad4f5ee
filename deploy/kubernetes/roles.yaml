# None of these can change a workload or take capacity away. What can is in optional/, and is bound to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-read}
rules:
  - {apiGroups: [""], resources: [pods, events, nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [get, list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [list]}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues, clusterqueues], verbs: [get]}
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [list]}
  # What owns pods. Add a site's own kinds; without them, a run ends at the last owner that can be read.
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-serve}
rules:
  # The verdict, on the workload.
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # Who calls the API, and whose logs they may read.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-agent}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: inquest-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: inquest-read}
subjects: [{kind: ServiceAccount, name: inquest-server, namespace: inquest}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: inquest-serve}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: inquest-serve}
subjects: [{kind: ServiceAccount, name: inquest-server, namespace: inquest}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: inquest-agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: inquest-agent}
subjects: [{kind: ServiceAccount, name: inquest-agent, namespace: inquest}]
---
# A role cannot be limited to one node, so this does it. It needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: inquest-agent}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes/status]}
  matchConditions:
    - name: is-agent
      expression: request.userInfo.username == "system:serviceaccount:inquest:inquest-agent"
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
metadata: {name: inquest-agent}
spec: {policyName: inquest-agent, validationActions: [Deny]}
