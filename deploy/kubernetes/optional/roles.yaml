# Each of these amounts to root on the nodes. Bind them to the people who have that already.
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
