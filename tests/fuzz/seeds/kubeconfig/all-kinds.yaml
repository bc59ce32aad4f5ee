current-context: a
contexts:
  - {name: a, context: {cluster: c, user: u, namespace: ml}}
clusters:
  - name: c
    cluster: {server: "https://cluster.invalid:6443", certificate-authority: ca.crt, tls-server-name: c, insecure-skip-tls-verify: false}
users:
  - name: u
    user:
      client-certificate-data: YWJj
      token: abc
      username: u
      as-groups: [g]
      auth-provider: {name: oidc, config: {id-token: def}}
      exec: {command: plugin, args: [a], env: [{name: A, value: b}], apiVersion: v1, provideClusterInfo: true}
