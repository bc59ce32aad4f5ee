apiVersion: v1
kind: Namespace
metadata:
  name: inquest
  # The agent reads the kernel log and the GPUs.
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: inquest-server, namespace: inquest}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: inquest-agent, namespace: inquest}
