"""`inquest store move`, `backup` and `restore`."""

import json
import shutil
import sqlite3

import pytest
from fake_node import wait_for
from program import refusal, run
from recorded import Recorded
from replicas import ACTOR, FAILING, NODE, leader_among, node_report, record, replica, sharing, views_of


def store(server, *arguments, by=run):
    done = by(
        "store", *arguments, "--config", server.log.with_name("server.yaml"), "--format=json", env=server.variables
    )
    return done if by is refusal else json.loads(done.stdout or pytest.fail(done.stderr.decode()))


def contents_of(server):
    lists = {path: server.call(f"/api/v1/{path}")[1] for path in ("runs", "journal", "suspects", "nodes/n1")}
    return lists | {one["id"]: views_of(server, one["id"]) for one in server.runs()}


@pytest.fixture
def filled(tmp_path):
    """The contents of an embedded store, with a run that was sent and one that lies beside it."""
    with replica(tmp_path, {}, settle="1s") as server:
        record(server, tmp_path, f"seq 200000; {FAILING}")
        Recorded(tmp_path, INQUEST_STATE_DIR=str(server.state)).shell("echo é; exit 3")
        server.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())
        for switch in ("pause", "unpause"):
            server.call(f"/api/v1/policy/{switch}", ACTOR, "POST")
        wait_for(lambda: [one["verdict"] and one["verdict"]["final"] for one in server.runs()] == [True, True])
        return contents_of(server)


@pytest.mark.parametrize("steps", [["postgres s3"], ["postgres", "postgres s3"], ["s3", "postgres s3"]], ids=str)
def test_a_move_loses_nothing(filled, postgres, s3, tmp_path, steps):
    both = sharing(postgres, s3)
    for step in steps:
        server = replica(tmp_path, {name: both[name] for name in step.split()})
        assert store(server, "move")["runs"] == 2
    assert "has records already" in store(server, "move", by=refusal)
    shutil.rmtree(server.state)
    with server:
        assert contents_of(server) == filled
        assert record(server, tmp_path) == server.runs()[0]["id"]
        assert server.call("/api/v1/policy/pause", ACTOR, "POST")[0] == 200


def test_a_move_that_was_cut_short_is_not_served_and_can_be_run_again(filled, postgres, s3, tmp_path):
    both = sharing(postgres, s3)
    broken = replica(tmp_path, both | {"s3": both["s3"] | {"secret_key": "wrong"}})
    assert "403" in store(broken, "move", by=refusal)
    assert "not finished" in refusal(*broken.command[1:], env=broken.variables)
    store(server := replica(tmp_path, both), "move")
    with server:
        assert contents_of(server) == filled


def test_backups_of_running_servers_restore_on_any_back_end_paused(filled, postgres, s3, tmp_path):
    with replica(tmp_path, {}) as embedded:
        store(embedded, "backup", tmp_path / "first")
        assert "has records already" in store(embedded, "backup", tmp_path / "first", by=refusal)
    shutil.rmtree(embedded.state)
    both = sharing(postgres, s3)
    store(shared := replica(tmp_path / "shared", both), "restore", tmp_path / "first")
    with shared:
        leader_among(shared)
        assert "stop every replica" in store(
            replica(tmp_path / "other", both), "restore", tmp_path / "first", by=refusal
        )
        store(shared, "backup", tmp_path / "second")
    reused = replica(tmp_path / "other", sharing(postgres) | {"s3": both["s3"]})
    assert "files of other records" in store(reused, "restore", tmp_path / "first", by=refusal)
    assert "no store at" in store(embedded, "restore", tmp_path / "absent", by=refusal)
    store(embedded, "restore", tmp_path / "second")
    with embedded:
        assert contents_of(embedded) == filled
        assert "restore" in str(embedded.call("/api/v1/policy")[1])

    def rows_in(backup):
        with sqlite3.connect(tmp_path / backup / "server/records.db") as records:
            tables = records.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'cursors'")
            return {name: records.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables.fetchall()}

    assert rows_in("first") == rows_in("second")
