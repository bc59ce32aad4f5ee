# kubectl apply -k deploy/kubernetes. docs/server.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [accounts.yaml, roles.yaml, server.yaml, agent.yaml]
images:
  - {name: inquest, newName: localhost/inquest, newTag: 0.1.0}
