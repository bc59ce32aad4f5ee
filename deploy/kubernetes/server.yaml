apiVersion: v1
kind: Service
metadata: {name: inquest, namespace: inquest}
spec:
  selector: {app.kubernetes.io/name: inquest, app.kubernetes.io/component: server}
  ports: [{name: https, port: 9876}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: inquest, namespace: inquest}
spec:
  serviceName: inquest
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: inquest, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: inquest, app.kubernetes.io/component: server}
    spec:
      serviceAccountName: inquest-server
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        # Else each start would open the store's folders to the group, and the server refuses those.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: inquest
          command: [inquest, serve, --listen, ":9876", --tls-certificate, /tls/tls.crt, --tls-key, /tls/tls.key]
          env:
            - {name: INQUEST_STATE_DIR, value: /var/lib/inquest}
          ports: [{name: https, containerPort: 9876}]
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
          resources:
            requests: {cpu: 200m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/inquest}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: inquest-tls}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
