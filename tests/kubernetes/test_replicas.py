"""Two replicas on PostgreSQL and S3 act on one cluster."""

import json
import queue
import signal

import pytest
from fake_node import wait_for
from kube_remedies import Retrier, check_recovered, intercepting, lose_gpu
from program import run
from replicas import engine, leader_among, metric, sharing
from testbed.engines import ObjectStore, Postgres


@pytest.fixture
def engines(kube):
    with engine(Postgres) as postgres, engine(ObjectStore) as s3:
        yield postgres, s3


def replicas_of(retrier, engines, folder):
    settings = sharing(*engines)
    for name in "ab":
        retrier.folder = folder / name
        retrier.folder.mkdir()
        yield retrier.server(serve={"interval": "1s", "settle": "10s"}, **settings)


def test_a_frozen_leader_a_killed_one_and_a_crash_of_postgresql_repeat_no_action(kube, space, engines, tmp_path):
    retrier = Retrier(space, tmp_path, "inquest-fix")
    one, other = replicas_of(retrier, engines, tmp_path)
    asked, frozen = [], queue.Queue()

    def freeze_leader(request):
        """Each write lands, and its leader hears of that only after the upset, or never."""
        asked.append(f"{request['operation']} {request['kind']['kind']}")
        (leader := leader_among(one, other)).freeze()
        frozen.put((leader, other if leader is one else one))
        return True

    with intercepting(kube, retrier.account, tmp_path, freeze_leader), one, other:
        try:
            leader_among(one, other)
            lost = lose_gpu(space)
            leader, follower = frozen.get(timeout=60)
            wait_for(kube.taint_rules)
            leader_among(follower)
            leader.process.send_signal(signal.SIGCONT)

            leader, _ = frozen.get(timeout=60)
            wait_for(lambda: len(space.jobs()) == 2)
            leader.kill()
            leader.start()

            leader, _ = frozen.get(timeout=60)
            engines[0].kill()
            leader.process.send_signal(signal.SIGCONT)
            wait_for(lambda: metric(leader, "leader") == 0)
            engines[0].start()
            check_recovered(one.recovery("job/train"), lost)
        finally:
            for server in (one, other):
                server.process.send_signal(signal.SIGCONT)
        assert sorted(entry["action"] for entry in other.journal() if entry["result"] == "done") == [
            "create",
            "start",
            "taint_device",
            "verify",
        ]
        counted = {"attempts": 2, "device_failures": 1, "attempts_without_gpu_count": 0}
        fleet = wait_for(
            lambda: counted.items() <= (found := other.call("/api/v1/fleet")[1])["totals"].items() and found
        )
    assert sorted(asked) == ["CREATE DeviceTaintRule", "CREATE Job", "UPDATE Job"]
    assert [(held["node"], held["device"]) for held in fleet["held"]] == [("gpu-node-1", lost)]
    assert [fleet[f"time_to_{what}"]["count"] for what in ("detect", "recover")] == [1, 1]
    assert [row["name"] for row in fleet["lost"]["by_team"]] == [space.name]
    assert (
        json.loads(
            run(
                "report", "--format=json", env={"KUBECONFIG": retrier.config, "INQUEST_STATE_DIR": str(tmp_path)}
            ).stdout
        )["held"]
        == fleet["held"]
    )


def test_the_log_of_a_pod_that_is_deleted_while_the_object_store_is_away_is_kept(space, engines, tmp_path):
    server, _ = replicas_of(Retrier(space, tmp_path), engines, tmp_path)
    with server:
        leader_among(server)
        space.pod("train", gpus=1)
        pod = space.running("train")
        wait_for(server.runs)
        engines[1].kill()
        space.crash(pod, "KeyError: 7")
        wait_for(lambda: list(server.state.glob("server/unsent/runs/*/logs/*.whole")))
        space.delete(pod)
        engines[1].start()
        assert server.judged("train", cause="exception")["verdict"]["title"] == "KeyError"
        wait_for(lambda: not list(server.state.glob("server/unsent/runs/*/logs/*")))
