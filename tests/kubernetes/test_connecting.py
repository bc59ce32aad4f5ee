"""Each way that kubectl connects, against the real API server."""

import json
import select
import shutil
import socket
import socketserver
import threading
from pathlib import Path

import pytest
from kube_cluster import cause_of
from program import diagnose, refusal

NODE = ("node/gpu-node-1", "--scheduler", "kubernetes")


def connects(*arguments, **variables):
    return cause_of(diagnose(*NODE, *arguments, env=variables)) == "healthy"


def refused(kubeconfig, *arguments):
    return refusal("diagnose", *NODE, *arguments, env={"KUBECONFIG": kubeconfig})


@pytest.fixture
def token(kube):
    return kube.token("default", "reader")


def test_files_contexts_certificates_and_tokens(kube, token, tmp_path):
    assert connects("--kubeconfig", kube.state / "kubeconfig", KUBECONFIG="/absent")
    for name in ("admin.crt", "admin.key", "ca.crt"):
        shutil.copy(kube.state / "pki" / name, tmp_path)
    (tmp_path / "token").write_text(token + "\n")
    (tmp_path / ".kube").mkdir()
    first = tmp_path / ".kube/config"
    first.write_bytes(
        """\ufeffcurrent-context: by-certificate
clusters:
- {name: testbed, cluster: {server: "https://127.0.0.1:6443/", certificate-authority: ../ca.crt, tls-server-name: kubernetes.default.svc}}
users:
- {name: admin, user: {client-certificate: ../admin.crt, client-key: ../admin.key}}
- {name: nobody, user: {client-certificate: ../admin.crt, client-key: ../admin.key, as: nobody}}
- {name: file, user: {tokenFile: ../token}}
contexts:
- {name: by-certificate, context: {cluster: testbed, user: admin}}
- {name: by-file, context: {cluster: testbed, user: file}}
- {name: as-nobody, context: {cluster: testbed, user: nobody}}
""".replace("\n", "\r\n").encode()
    )
    assert connects(HOME=str(tmp_path))
    unreachable = kube.kubeconfig({"server": "https://127.0.0.1:1"}, token=token)
    both = f"/absent:{first}:{unreachable}"
    assert connects("--context", "by-file", KUBECONFIG=both) and connects("--context", "bed", KUBECONFIG=both)
    assert "permission to list nodes" in refused(both, "--context", "as-nobody")
    assert "no context 'prod'; it has as-nobody, bed, by-certificate, by-file" in refused(both, "--context", "prod")
    assert "https://127.0.0.1:1" in refused(unreachable)
    assert "refused the credentials" in refused(kube.kubeconfig(token="expired"))


def test_the_server_must_prove_who_it_is(kube, token):
    assert "certificate" in refused(kube.kubeconfig({"certificate-authority-data": ""}, token=token))
    assert "other.example" in refused(kube.kubeconfig({"tls-server-name": "other.example"}, token=token))
    assert connects(
        KUBECONFIG=kube.kubeconfig({"certificate-authority-data": "", "insecure-skip-tls-verify": True}, token=token)
    )


def test_an_exec_plugin_is_run_once_and_again_when_its_token_is_refused(kube, token, tmp_path):
    def plugin(script, **more):
        fields = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "sh", "args": ["-c", script]}
        return kube.kubeconfig(exec=fields | {"env": [{"name": "HERE", "value": str(tmp_path)}], **more})

    (tmp_path / "0").write_text(json.dumps({"status": {"token": "revoked"}}))
    (tmp_path / "1").write_text(json.dumps({"status": {"token": token, "expirationTimestamp": "2099-01-01T00:00:00Z"}}))
    script = 'cd $HERE; touch calls; cat $(wc -l <calls); printf "%s\\n" "$KUBERNETES_EXEC_INFO" >>calls'
    assert connects(KUBECONFIG=plugin(script, provideClusterInfo=True))
    calls = [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]
    assert [call["spec"]["cluster"]["server"] for call in calls] == ["https://127.0.0.1:6443"] * 2

    pair = {"clientCertificateData": "admin.crt", "clientKeyData": "admin.key"}
    (tmp_path / "pair").write_text(
        json.dumps({"status": {key: Path(kube.state, "pki", name).read_text() for key, name in pair.items()}})
    )
    assert connects(KUBECONFIG=plugin("cat $HERE/pair"))
    assert "SSO session expired" in refused(plugin("echo SSO session expired >&2; exit 1"))
    assert "absent-plugin was not found. Install it" in refused(
        plugin("", command="absent-plugin", installHint="Install it")
    )


def test_a_proxy_from_the_kubeconfig_or_the_environment(kube, token):
    asked = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(65536).split()[1].decode())
            with socket.create_connection(("127.0.0.1", 6443)) as server:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                peers = {self.request: server, server: self.request}
                while data := (ready := select.select(list(peers), [], [])[0][0]).recv(65536):
                    peers[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{proxy.server_address[1]}"
        try:
            assert connects(KUBECONFIG=kube.kubeconfig(token=token), HTTPS_PROXY=url) and not asked
            assert connects(KUBECONFIG=kube.kubeconfig({"proxy-url": url}, token=token))
            assert connects(
                KUBECONFIG=kube.kubeconfig({"server": "https://kubernetes.default.svc"}, token=token), HTTPS_PROXY=url
            )
        finally:
            proxy.shutdown()
    assert set(asked) == {"127.0.0.1:6443", "kubernetes.default.svc:443"}
