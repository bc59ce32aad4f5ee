apiVersion: v2
name: inquest
description: Says why a GPU training run failed, stalled or slowed down
type: application
version: 0.1.0
appVersion: 0.1.0
# The admission policy and the node's name in a pod's token hold each agent to its own node.
kubeVersion: ">=1.30.0-0"
keywords: [gpu, training, diagnosis]
annotations:
  licenses: Apache-2.0
