# README.md explains each value.
image:
  repository: localhost/inquest
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

tls:
  secretName: ""
  caKey: ca.crt
  extraHosts: []

server:
  replicas: 1
  tokens: []
  service:
    type: ClusterIP
    annotations: {}
  persistence:
    enabled: true
    size: 20Gi
    storageClass: ""
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    # Else each start would open the store's folders to the group, and the server refuses those.
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  settings: {}
  env: []
  volumes: []
  volumeMounts: []
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 2Gi}
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

agent:
  enabled: true
  serverUrl: ""
  kubeletDir: /var/lib/kubelet
  settings: {}
  env: []
  volumes: []
  volumeMounts: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  affinity: {}
  tolerations: [{operator: Exists}]
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

# Each of these can amount to root on the nodes.
acting:
  fix: false
  retryNamespaces: []

rbac:
  ownerKinds: []
  volumeStatistics: false
  optionalRoles: false

postgres:
  secretName: ""
  secretKey: url

s3:
  url: ""
  bucket: ""
  region: ""
  prefix: ""
  secretName: ""

series:
  url: ""
  writeUrl: ""
  secretName: ""

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
