"""Nothing that was acknowledged is lost. tests/kubernetes/test_replicas.py shows that no action is repeated."""

import concurrent.futures
import contextlib
import http.client
import os
import signal
import socket
import subprocess

import pytest
from fake_node import require, wait_for
from recorded import Recorded
from replicas import (
    FAILING,
    NODE,
    RECORDER,
    leader_among,
    metric,
    node_report,
    record,
    replica,
    sharing,
    start_of_part,
    views_of,
)


@pytest.fixture
def pair(postgres, s3, tmp_path):
    """The leader first."""
    settings = sharing(postgres, s3)
    with replica(tmp_path / "a", settings) as one, replica(tmp_path / "b", settings) as other:
        yield (one, other) if leader_among(one, other) is one else (other, one)


class Stream:
    """Sends a log line by line to each server in turn, and never repeats what was acknowledged."""

    def __init__(self, *servers):
        self.servers, self.lines, self.size, self.tries = servers, [], 0, 0
        assert self.put("events.jsonl", 0, start_of_part("stream")) == 200

    def put(self, file, offset, body):
        self.tries += 1
        with contextlib.suppress(OSError, http.client.HTTPException):
            server = self.servers[self.tries % len(self.servers)]
            status, receipt = server.call(f"/api/v1/parts/part-1/{file}?offset={offset}", RECORDER, "PUT", body)
            assert status != 200 or receipt["size"] == offset + len(body), "acknowledged bytes are gone"
            return status

    def send_one(self):
        line = f"line {len(self.lines)} {'x' * 3000}"
        status = self.put("output-000000000001.log", self.size, f"{line}\n".encode())
        if status == 200:
            self.lines.append(line)
            self.size += len(line) + 1
        return status

    def send(self, count):
        wanted = len(self.lines) + count
        wait_for(lambda: [self.send_one() for _ in range(5)] and len(self.lines) >= wanted)

    def check(self, server):
        def read():
            status, page = server.call("/api/v1/runs/stream/logs?line=1&limit=2000")
            return status == 200 and page

        assert [line["text"][:12] for line in wait_for(read)["lines"]] == [line[:12] for line in self.lines]


def test_any_replica_serves_a_run_and_one_leads(pair, tmp_path):
    leader, follower = pair
    run = record(follower, tmp_path)
    assert views_of(follower, run)["logs"] == views_of(leader, run)["logs"]
    assert metric(follower, "judgements_total") == 0 < metric(leader, "judgements_total")
    leader.__exit__()
    assert leader_among(follower)


def test_the_leader_is_killed(pair, tmp_path):
    leader, follower = pair
    stream = Stream(leader, follower)
    stream.send(20)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        sending = pool.submit(stream.send, 100)
        leader.kill()
        sending.result()
    assert follower.judged(record(follower, tmp_path), cause="exception")
    wait_for(lambda: metric(follower, "staged_bytes") == 0)
    stream.check(follower)
    assert leader_among(leader.start(), follower) is follower


def test_a_leader_that_was_frozen_steps_down(pair):
    leader, follower = pair
    leader.freeze()
    try:
        leader_among(follower)
    finally:
        leader.process.send_signal(signal.SIGCONT)
    wait_for(lambda: metric(leader, "leader") == 0)
    assert metric(follower, "leader") == 1 and "has lost the lead" in leader.log.read_text()


def test_postgresql_crashes(pair, postgres, tmp_path):
    stream = Stream(*pair)
    stream.send(20)
    postgres.kill()
    try:
        assert stream.send_one() == 503 and metric(pair[1], 'part_up{part="records"}') == 0
        wait_for(lambda: metric(pair[0], "leader") == 0)
    finally:
        postgres.start()
    stream.send(20)
    stream.check(pair[1])
    assert pair[1].judged(record(pair[0], tmp_path), cause="exception")


def test_the_object_store_is_lost_for_a_while(pair, s3, tmp_path):
    leader, follower = pair
    stream = Stream(*pair)
    stream.send(20)
    rank_of_job = start_of_part("slurm-lab-7", scheduler="slurm", job="7", user="ann")
    leader.call("/api/v1/parts/part-2/events.jsonl?offset=0", RECORDER, "PUT", rank_of_job)
    wait_for(lambda: metric(leader, "staged_bytes") == 0)
    s3.kill()
    try:
        stream.send(20)
        assert follower.call("/api/v1/parts/part-3/events.jsonl?offset=0", RECORDER, "PUT", rank_of_job)[0] == 200
        assert follower.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())[0] == 503
        Recorded(tmp_path, **follower.client(RECORDER)).shell(FAILING, "--name", "meanwhile")
        wait_for(lambda: metric(leader, 'part_up{part="moving of recordings"}') == 0)
    finally:
        s3.start()
    wait_for(
        lambda: [run["verdict"] and run["verdict"]["cause"] for run in leader.runs(q="meanwhile")] == ["exception"]
    )
    wait_for(lambda: metric(leader, "staged_bytes") == 0)
    stream.check(follower)


def test_the_disk_fills(tmp_path):
    require(os.geteuid() == 0, "mounting a small disk needs root")
    server = replica(tmp_path, {})
    server.state.mkdir()
    # In a mount namespace of the server's own, so that nothing outlasts it.
    mount = 'mount -t tmpfs -o size=16m,mode=700 tmpfs "$INQUEST_STATE_DIR" && exec "$@"'
    server.command = ["unshare", "--mount", "sh", "-c", mount, "-", *server.command]
    with server:
        filler = f"/proc/{server.process.pid}/root{server.state}/filler"
        stream = Stream(server)
        stream.send(20)
        subprocess.run(["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True)
        wait_for(lambda: stream.send_one() == 503)
        assert server.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())[0] == 503
        os.unlink(filler)
        stream.send(20)
        stream.check(server)
        assert server.judged(record(server, tmp_path), cause="exception")


def test_under_overload_it_answers_429_and_a_sender_catches_up(tmp_path):
    with replica(tmp_path, {}) as server, contextlib.ExitStack() as slow_senders:
        host, port = server.address.split(":")
        head = f"PUT /api/v1/nodes/n1/reports/1 HTTP/1.1\r\nAuthorization: Bearer {NODE}\r\nContent-Length: 9\r\n\r\n"
        for _ in range(8):
            slow_senders.enter_context(socket.create_connection((host, int(port)))).sendall(head.encode())
        wait_for(lambda: server.call("/api/v1/nodes/n1/reports/2", NODE, "PUT", node_report())[0] == 429)
        assert server.runs() == []
        before = metric(server, 'requests_total{code="429"}')
        with Recorded(tmp_path, **server.client(RECORDER)).start(
            "--", "sh", "-c", f"read -r _; {FAILING}", stdin=subprocess.PIPE
        ) as sender:
            wait_for(lambda: metric(server, 'requests_total{code="429"}') > before)
            slow_senders.close()
            sender.communicate(b"\n")
        wait_for(lambda: [run["last_step"] for run in server.runs()] == [20])
