{{- $agent := .Values.agent -}}
{{- if $agent.enabled -}}
apiVersion: v1
kind: Secret
metadata: {{- include "inquest.metadata" (list . "agent" "-agent-settings") | nindent 2 }}
stringData:
  config.yaml: | {{- include "inquest.agentSettings" . | nindent 4 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "inquest.metadata" (list . "agent" "-agent") | nindent 2 }}
spec:
  # One at a time would take hours on a thousand nodes.
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector:
    matchLabels: {{- include "inquest.selector" (list . "agent") | nindent 6 }}
  template:
    metadata: {{- include "inquest.podMetadata" (list . "agent") | nindent 6 }}
    spec: {{- include "inquest.podSpec" (list . "agent") | nindent 6 }}
      {{- if not (or $agent.nodeSelector $agent.affinity) }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: nvidia.com/gpu.present, operator: In, values: ["true"]}]
              - matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: Exists}]
              - matchExpressions: [{key: cloud.google.com/gke-tpu-accelerator, operator: Exists}]
              - matchExpressions: [{key: karpenter.k8s.aws/instance-gpu-count, operator: Exists}]
              - matchExpressions: [{key: feature.node.kubernetes.io/amd-gpu, operator: Exists}]
      {{- end }}
      containers:
        - name: agent
          {{- include "inquest.image" . | nindent 10 }}
          args: [agent]
          env:
            - {name: INQUEST_CONFIG, value: /etc/inquest/config.yaml}
            - {name: INQUEST_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            {{- with $agent.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports: [{name: metrics, containerPort: 9877}]
          readinessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml $agent.resources | nindent 12 }}
          securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0}
          volumeMounts:
            # The GPU Operator mounts its driver under /run after the agent has started.
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: state, mountPath: /var/lib/inquest}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: settings, mountPath: /etc/inquest, readOnly: true}
            {{- with $agent.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: host, hostPath: {path: /}}
        - {name: state, hostPath: {path: /var/lib/inquest, type: DirectoryOrCreate}}
        - {name: pod-resources, hostPath: {path: {{ print $agent.kubeletDir "/pod-resources" | quote }}}}
        - {name: pod-logs, hostPath: {path: /var/log/pods}}
        - name: settings
          projected:
            sources:
              - secret: {name: {{ include "inquest.name" . }}-agent-settings}
              {{- with .Values.tls.caKey }}
              - secret: {name: {{ include "inquest.tlsSecret" $ | quote }}, items: [{key: {{ quote . }}, path: ca.crt}]}
              {{- end }}
        {{- with $agent.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
