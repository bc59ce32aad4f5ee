"""The limits of the server's API, the agent, the checks and the recorder. docs/security.md lists them."""

import contextlib
import json
import os
import shutil
import socket
import sqlite3
import sys
import time
from datetime import datetime, timedelta, timezone

import pytest
from fake_node import FakeNode, wait_for
from recorded import Recorded, artifacts_of
from served import READER, Daemon, Server, free_address

MB = 1 << 20
RECORDER = "a-token-that-records"
START = {"schema": "inquest.part/v1", "kind": "start", "time": "2026-03-14T03:00:00Z", "writer": "wrapper", "run": "r"}


@pytest.fixture
def server(tmp_path):
    tokens = [{"token": READER}, {"token": RECORDER, "scope": "record"}]
    with Server(tmp_path, tokens=tokens, serve={"run_megabytes": 1}) as running:
        assert put(running, "events.jsonl", json.dumps(START).encode() + b"\n") == 200
        running.part = running.state / "server/parts/part-1"
        yield running


def put(server, file, body, offset=0, part="part-1"):
    return server.call(f"/api/v1/parts/{part}/{file}?offset={offset}", RECORDER, "PUT", body)[0]


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=90)


@pytest.fixture(scope="module", autouse=True)
def silent_clients(tmp_path_factory):
    """One sends nothing, and one no body. They wait while the other tests run."""
    head = f"PUT /api/v1/parts/a/b?offset=0 HTTP/1.1\r\nAuthorization: Bearer {RECORDER}\r\nContent-Length: 5\r\n\r\n"
    server = Server(tmp_path_factory.mktemp("silent"), tokens=[{"token": RECORDER, "scope": "record"}])
    with server, connect(server.address) as headless, connect(server.address) as bodiless:
        bodiless.sendall(head.encode())
        yield headless, bodiless


def test_a_body_without_a_length(server):
    head = f"PUT /api/v1/parts/part-1/evidence-a?offset=0 HTTP/1.1\r\nAuthorization: Bearer {RECORDER}\r\n"
    for megabytes, status in ((21, b"413"), (20, b"200")):
        with connect(server.address) as client:
            with contextlib.suppress(OSError):
                client.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\n".encode())
                client.sendall((b"100000\r\n" + bytes(MB) + b"\r\n") * megabytes + b"0\r\n\r\n")
            assert client.recv(100).split()[1] == status


def test_pages_charts_and_searches(server):
    for target, most in (
        ("runs?limit", 500),
        ("incidents?limit", 500),
        ("journal?limit", 500),
        ("runs/r/series?points", 2000),
        ("runs/r/logs?limit", 2000),
    ):
        assert [server.call(f"/api/v1/{target}={number}")[0] for number in (most, most + 1)] == [200, 400]
    assert [server.call("/api/v1/runs/r/logs?q=" + "x" * length)[0] for length in (1000, 1001)] == [200, 400]


def test_a_parts_files(server):
    for number in range(4094):
        (server.part / f"evidence-{number}").touch()
    assert [put(server, name, b"x") for name in ("evidence-last", "evidence-over", "evidence-0")] == [200, 413, 200]


def test_a_parts_events(server):
    size = (server.part / "events.jsonl").stat().st_size
    assert put(server, "events.jsonl", bytes(16 * MB - size), size) == 200
    assert put(server, "events.jsonl", b"\n", 16 * MB) == 413


def test_a_part_or_a_run_past_its_quota_takes_only_events(server):
    def fill(megabytes):
        with (server.part / "series.data").open("ab") as file:
            file.truncate(megabytes * MB)

    fill(2 + 63)
    assert put(server, "evidence-a", b"x") == 200
    fill(2 + 64)
    assert put(server, "evidence-b", b"x") == 413
    fill(16 + 64)
    assert put(server, "events.jsonl", json.dumps(START).encode() + b"\n", part="part-2") == 200
    wait_for(lambda: put(server, f"evidence-{time.time_ns()}", b"x", part="part-2") == 413)


def insert(server, table, columns, rows):
    (file,) = server.state.glob("server/*.db")
    with contextlib.closing(sqlite3.connect(file, timeout=60)) as database, database:
        database.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})", rows
        )


def test_attempts_that_the_server_weighs(server):
    end = datetime.now(timezone.utc) - timedelta(hours=1)
    body = json.dumps({"run": "a", "nodes": ["n"], "outcome": "succeeded", "start": str(end), "end": str(end)})
    rows = ((f"run-{number}", 0, int(end.timestamp() * 1e6), "", "", body) for number in range(250_001))
    insert(server, "attempts", ("run", "number", "ended", "recipe", "node", "body"), rows)
    assert "Only the latest 250,000 attempts" in server.call("/api/v1/suspects")[1]["notes"][-1]


def test_incidents_whose_times_the_fleet_counts(server):
    opened = datetime.now(timezone.utc) - timedelta(hours=1)
    body = json.dumps({"kind": "failure", "opened": opened.isoformat(), "attempt": {"end": opened.isoformat()}})
    for numbers, counted in ((range(120), 120), (range(120, 5010), 5000)):
        rows = ((f"i{number}", "failure", int(opened.timestamp() * 1e6), "", body) for number in numbers)
        insert(server, "incidents", ("id", "kind", "opened", "run", "body"), rows)
        assert server.call("/api/v1/fleet")[1]["time_to_detect"]["count"] == counted


def test_states_on_a_nodes_page(server):
    start = datetime.now(timezone.utc) - timedelta(days=1)

    def row(number):
        seen = start + timedelta(seconds=number)
        state = {"time": seen.isoformat(), "concerns": [{"check": "xid", "status": "fault", "summary": str(number)}]}
        return "NodeState", "node/gpu01", "gpu01", str(number), int(seen.timestamp() * 1e6), json.dumps(state)

    insert(server, "objects", ("kind", "subject", "uid", "variant", "seen", "object"), map(row, range(510)))
    history = server.call("/api/v1/nodes/gpu01")[1]["history"]
    assert [entry["text"] for entry in history] == [str(number) for number in range(509, 9, -1)]


def test_connections_to_the_agent(tmp_path):
    node, address = FakeNode(tmp_path), free_address()
    with Daemon(tmp_path, "agent", ["agent", "--listen", address], node.variables), contextlib.ExitStack() as idle:
        for _ in range(64):
            idle.enter_context(connect(address))
        assert idle.enter_context(connect(address)).recv(100).startswith(b"HTTP/1.1 429")


def test_mounts_that_are_probed(tmp_path):
    node, paths = FakeNode(tmp_path), [f"/m{number}" for number in range(70)]
    node.write("proc/mounts", "".join(f"disk {path} ext4 rw 0 0\n" for path in paths))
    for path in paths:
        node.write(f"{path[1:]}/file", "")
    node.configure(json.dumps({"check": {"disks": paths}}))
    node.run("diagnose", f"node/{node.name}", "--bundle", tmp_path / "b.tar.gz")
    (snapshot,) = (text for name, text in artifacts_of(tmp_path / "b.tar.gz").items() if name.endswith("snapshot.json"))
    assert len(snapshot["disks"]) == 64


def test_a_slurm_conf_that_includes_itself(tmp_path):
    node = FakeNode(tmp_path)
    (tmp_path / "slurm.conf").write_text("Include slurm.conf\nNodeName=gpu01 Gres=gpu:8\n")
    assert node.check()[0] == 1


def test_the_hooks_log(tmp_path):
    node = FakeNode(tmp_path)
    node.kernel("NVRM: Xid (PCI:0000:1a:00): 79, GPU has fallen off the bus.")
    log = node.state / "nodes/gpu01/hook.log"
    log.parent.mkdir(parents=True, mode=0o700)
    log.write_bytes(bytes(MB + 1))
    node.run("hook")
    assert 0 < log.stat().st_size < 10_000 and os.path.getsize(f"{log}.1") == MB + 1


def test_a_commands_words_and_parameters(tmp_path):
    recorded = Recorded(tmp_path)
    params = [f"--param=p{number:03}={'v' * 1100}" for number in range(510)]
    recorded.run("--no-resources", *params, "--", "true", *["w" * 4100, *"w" * 1100])
    facts = recorded.saved()["run.json"]["facts"]
    assert len(facts["params"]) == 500 and facts["params"]["p000"] == "v" * 1000 + "…"
    assert len(facts["command"]) == 1000 and facts["command"][1] == "w" * 4000 + "…"


def output_of(recorded):
    return "".join(path.read_text() for path in sorted(recorded.state.glob("runs/*/part-*/output-*.log")))


def test_an_endless_line_is_broken_in_the_recording_alone(tmp_path):
    recorded = Recorded(tmp_path)
    done = recorded.shell(f"head -c {3 * MB} /dev/zero | tr '\\0' x", "-q", "--no-resources")
    assert done.stdout == b"x" * 3 * MB
    assert 0 < max(map(len, output_of(recorded).splitlines())) <= (64 + 512) << 10


def test_processes_whose_stacks_are_dumped(tmp_path):
    (tmp_path / "py-spy").write_text('#!/bin/sh\necho "the stack of $4"\n')
    (tmp_path / "py-spy").chmod(0o755)
    shutil.copy(shutil.which("sleep"), tmp_path / "python3")
    recorded = Recorded(tmp_path, PATH=f"{tmp_path}:{os.environ['PATH']}")
    script = "for n in $(seq 35); do python3 100 & done; for n in 1 2 3; do echo step $n loss 2; sleep 0.1; done; wait"
    recorded.shell(script, "--stall-after", "1s", "--on-stall", "kill")
    (stacks,) = (text for source, text in recorded.saved().items() if source.endswith("stacks.txt"))
    assert (stacks.count(" python3\n"), stacks.count("the stack of")) == (35, 32)


CLIENT = """
import json, os, socket

def connect():
    client = socket.socket(socket.AF_UNIX)
    client.connect("\\0" + os.environ["INQUEST_RUN_SOCKET"])
    return client if client.recv(1000) else None

clients = [connect() for _ in range(515)]
print(sum(map(bool, clients)))
for message in (
    {"type": "output", "text": "long" + " " * (2 << 20) + "\\n"},
    {"type": "output", "text": "short\\n"},
    {"type": "metrics", "values": {f"m{number}": 1 for number in range(110)}},
    {"type": "flush"},
):
    clients[0].sendall(json.dumps(message).encode() + b"\\n")
clients[0].recv(1000)
"""


def test_clients_their_messages_and_their_metrics(tmp_path):
    recorded = Recorded(tmp_path)
    assert recorded.run("-q", "--no-resources", "--", sys.executable, "-c", CLIENT).stdout == b"512\n"
    assert sorted(output_of(recorded).split()) == ["512", "short"]
    (names,) = recorded.state.glob("runs/*/part-*/series.names")
    assert names.read_text().count('"app.m') == 100


def test_a_client_that_sends_no_headers_is_dropped(silent_clients):
    assert silent_clients[0].recv(100).startswith(b"HTTP/1.1 400")


def test_a_client_that_sends_no_body_is_dropped(silent_clients):
    assert silent_clients[1].recv(100).startswith(b"HTTP/1.1 413")
