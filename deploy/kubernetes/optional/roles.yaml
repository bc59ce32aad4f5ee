# Each of these can amount to root on the nodes. Bind them to the people who have that already.
# For `--probe pod`. Bind it with a RoleBinding, in a namespace that admits privileged pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-probe}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
---
# For the kubelet's statistics on volumes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-volumes}
rules:
  - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
---
# For `fix`, `release`, `silence`, and a server whose policy acts. It needs inquest-read beside it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-fix}
rules:
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  # Each of the rest can be left out: evicting, restarting a node's plugin and toolkit, and replacing it by Karpenter.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [delete]}
---
# For `retry`, and a server that retries. It needs inquest-read beside it. Bind it with a RoleBinding in each namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inquest-retry}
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
