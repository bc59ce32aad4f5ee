"""The server's API and limits, with no scheduler. Every answer is checked against docs/openapi.json."""

import re
import shutil
import socket
import sqlite3
import ssl

import pytest
from fake_node import wait_for
from program import refusal, run
from served import OPENAPI, READER, Server, make_certificate

AGENT = "the-token-of-node-one"
TOKENS = [{"token": READER}, {"token": AGENT, "scope": "report", "node": "n1"}]
REPORT = {"schema": "inquest.node_report/v1", "allocation": {"uid": "u", "device_ids": ["GPU-1"]}}


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, tokens=TOKENS) as running:
        yield running


def connect(server):
    host, port = server.address.split(":")
    return socket.create_connection((host, int(port)), timeout=20)


def test_every_route_of_the_contract_exists_and_needs_the_right_token(server):
    answers = {}
    for route, operations in OPENAPI["paths"].items():
        (method,) = operations
        path = re.sub(r"\{\w+}", "0", route.replace("{node}", "n1"))
        body = REPORT if method == "put" else None
        answers[route] = [server.call(path, token, method.upper(), body)[0] for token in (None, "wrong", READER, AGENT)]
        assert server.call(path, method="DELETE")[0] == (404 if route == "/healthz" else 405)
    assert answers == {
        "/healthz": [200, 200, 200, 200],
        "/metrics": [401, 401, 200, 403],
        "/api/v1/runs": [401, 401, 200, 403],
        "/api/v1/runs/{id}": [401, 401, 404, 403],
        "/api/v1/runs/{id}/report": [401, 401, 404, 403],
        "/api/v1/runs/{id}/bundle": [401, 401, 404, 403],
        "/api/v1/runs/{id}/details": [401, 401, 404, 403],
        "/api/v1/runs/{id}/series": [401, 401, 404, 403],
        "/api/v1/runs/{id}/logs": [401, 401, 404, 403],
        "/api/v1/comparison": [401, 401, 400, 403],
        "/api/v1/suspects": [401, 401, 200, 403],
        "/api/v1/fleet": [401, 401, 200, 403],
        "/api/v1/site": [401, 401, 200, 403],
        "/api/v1/devices/{key}": [401, 401, 404, 403],
        "/api/v1/nodes/{node}": [401, 401, 404, 403],
        "/api/v1/parts/{part}/{file}": [401, 401, 403, 400],
        "/api/v1/nodes/{node}/reports/{id}": [401, 401, 403, 200],
        "/api/v1/nodes/{node}/logs/{pod}/{container}/{restart}": [401, 401, 403, 404],
        "/api/v1/incidents": [401, 401, 200, 403],
        "/api/v1/incidents/{id}": [401, 401, 404, 403],
        "/api/v1/incidents/{id}/approve": [401, 401, 404, 403],
        "/api/v1/incidents/{id}/reject": [401, 401, 404, 403],
        "/api/v1/journal": [401, 401, 200, 403],
        "/api/v1/policy": [401, 401, 200, 403],
        "/api/v1/policy/pause": [401, 401, 403, 403],
        "/api/v1/policy/unpause": [401, 401, 403, 403],
    }
    assert server.call("/api/v1/nodes/n2/reports/1", AGENT, "PUT", REPORT)[0] == 403
    assert server.call("/api/v1/runs", None, headers={"X-Forwarded-User": "root"})[0] == 401


def test_bad_requests_are_refused_with_their_cause(server):
    for query, why in (
        ("limit=0", "1 to 500"),
        ("since=soon", "a time"),
        ("state=x", "one of"),
        ("after=x", "earlier page"),
        ("nme=x", "'nme'"),
    ):
        status, body = server.call(f"/api/v1/runs?{query}")
        assert status == 400 and why in body["error"]
    assert server.runs(name="'; DROP TABLE runs; --") == server.runs() == []
    for body in (b"[" * 100000, {"schema": "inquest.node_report/v2"}, {"schema": REPORT["schema"]}):
        assert server.call("/api/v1/nodes/n1/reports/1", AGENT, "PUT", body)[0] == 400
    assert server.call("/api/v1/nodes/n1/reports/..%2Fx", AGENT, "PUT", REPORT)[0] == 400
    assert server.call("/api/v1/nodes/n1/reports/1", AGENT, "PUT", b" " * (21 << 20))[0] == 413
    for request in (b"nonsense\r\n\r\n", b"GET / HTTP/1.1\r\nX: " + b"x" * 40000 + b"\r\n\r\n"):
        with connect(server) as client:
            client.sendall(request)
            assert client.recv(100).startswith(b"HTTP/1.1 400")


def test_connections_past_the_limit_are_turned_away_until_one_closes(server):
    idle = [connect(server) for _ in range(256)]
    with connect(server) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 429")
    for client in idle:
        client.close()
    wait_for(lambda: run("runs", env=server.client()).returncode == 0)


def test_with_nothing_configured_it_prints_a_url_that_opens_it(tmp_path):
    with Server(tmp_path, tokens=()) as server:
        url = re.search(r"http://\S+\?token=\w{32}", server.log.read_text())[0]
        assert run("runs", "--server", url).stdout.startswith(b"No runs")
        assert "401" in refusal("runs", "--server", server.url)
        assert "no such run" in refusal("diagnose", "run/absent", "--server", url)
        assert "another inquest holds it" in refusal("serve", env=server.variables)
    assert url.split("=")[1] not in refusal("diagnose", "run/absent", "--server", url)


def test_tls_with_a_certificate_that_is_renewed(tmp_path):
    certificate, key = make_certificate(tmp_path)
    assert "not a PEM certificate and its key" in refusal(
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--tls-certificate",
        key,
        "--tls-key",
        key,
        env={"INQUEST_STATE_DIR": str(tmp_path / "other")},
    )
    with Server(tmp_path, "--tls-certificate", certificate, "--tls-key", key) as server:
        server.url = f"https://{server.address}"
        first = shutil.copy(certificate, tmp_path / "first.crt")
        assert "certificate" in refusal("runs", env=server.client())
        assert run("runs", env=server.client() | {"INQUEST_SERVER_CA_FILE": str(first)}).returncode == 0
        make_certificate(tmp_path)
        server.tls = ssl.create_default_context(cafile=certificate)
        assert server.runs() == []


def test_a_store_from_a_later_version_or_a_damaged_one_is_left_as_it_is(tmp_path):
    with Server(tmp_path) as server:
        store = server.state / "server/records.db"
    records = sqlite3.connect(store)
    assert records.execute("PRAGMA user_version").fetchone() == (4,)
    records.execute("PRAGMA user_version = 99")
    records.close()
    for why in ("upgrade inquest", "not a database"):
        before = store.read_bytes()
        assert why in refusal("serve", "--listen", "127.0.0.1:0", env=server.variables)
        assert store.read_bytes() == before
        store.write_bytes(b"garbage" * 1000)
