apiVersion: apps/v1
kind: DaemonSet
metadata: {name: inquest-agent, namespace: inquest}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: inquest, app.kubernetes.io/component: agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: inquest, app.kubernetes.io/component: agent}
    spec:
      serviceAccountName: inquest-agent
      enableServiceLinks: false
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: nvidia.com/gpu.present, operator: In, values: ["true"]}]
              - matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: Exists}]
              - matchExpressions: [{key: cloud.google.com/gke-tpu-accelerator, operator: Exists}]
              - matchExpressions: [{key: karpenter.k8s.aws/instance-gpu-count, operator: Exists}]
              - matchExpressions: [{key: feature.node.kubernetes.io/amd-gpu, operator: Exists}]
      containers:
        - name: agent
          image: inquest
          command: [inquest, agent, --kubernetes, --root, /host, --listen, ":9877"]
          env:
            - {name: INQUEST_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: INQUEST_SERVER_URL, value: "https://inquest.inquest.svc:9876"}
            - {name: INQUEST_SERVER_CA_FILE, value: /tls/ca.crt}
            - {name: INQUEST_SERVER_TOKEN_FILE, value: /var/run/secrets/kubernetes.io/serviceaccount/token}
          ports: [{name: metrics, containerPort: 9877}]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext: {privileged: true, runAsUser: 0}
          volumeMounts:
            # The GPU Operator mounts its driver under /run after the agent has started.
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: state, mountPath: /var/lib/inquest}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: host, hostPath: {path: /}}
        - {name: state, hostPath: {path: /var/lib/inquest, type: DirectoryOrCreate}}
        - {name: pod-resources, hostPath: {path: /var/lib/kubelet/pod-resources}}
        - {name: pod-logs, hostPath: {path: /var/log/pods}}
        - name: tls
          secret: {secretName: inquest-tls, items: [{key: ca.crt, path: ca.crt}]}
