"""Real pods with Polyaxon's labels, and a stand-in for its server."""

import datetime
import json

import pytest
from fake_node import wait_for
from fake_polyaxon import TOKEN, fake_polyaxon
from kube_cluster import uuid_of
from program import diagnose
from served import Server


@pytest.fixture
def polyaxon(kube):
    """In the cluster's network."""
    with fake_polyaxon() as server:
        yield server


def add_run(polyaxon, space):
    start = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(seconds=40)
    return polyaxon.add(space=space, start=start).become("running")


def test_the_cluster_names_the_device_and_polyaxon_gets_the_evidence_and_the_retry(kube, space, polyaxon, tmp_path):
    ours = add_run(polyaxon, space.name)
    container = {"name": "polyaxon-main"}
    space.pod("plx", ours.metadata(), node="gpu-node-1", template=space.template(), container=container)
    pod, gpu = space.until("plx", '"Healthy"'), space.claimed_gpu()
    kube.health("gpu-node-1", gpu, "Unhealthy")
    space.until("plx", '"Unhealthy"')
    space.crash(pod)
    ours.become("failed")
    variables = polyaxon.variables | {"INQUEST_STATE_DIR": str(tmp_path)}

    verdict = diagnose(ours.target, "--bundle", tmp_path / "case.tar.gz", env=space.environment(**variables))["verdict"]
    assert (verdict["cause"], verdict["device"]["uuid"]) == ("gpu_unhealthy", uuid_of("gpu-node-1", gpu))
    assert diagnose(tmp_path / "case.tar.gz")["verdict"] == verdict

    done = space.inquest("diagnose", "pod/plx", "--attach", **variables)
    assert done.returncode == 0, done.stderr
    outputs = ours.record["outputs"]
    assert (outputs["inquest_node"], outputs["inquest_device_uuid"]) == ("gpu-node-1", verdict["device"]["uuid"])
    assert outputs["inquest_driver_version"] == verdict["device"]["driver_version"]
    assert outputs["inquest_device_dra"] == f"gpu.nvidia.com/gpu-node-1/gpu-{gpu}" and ours.bundle()

    done = space.inquest("retry", "pod/plx", "--apply", **variables)
    assert done.returncode == 0, (done.stdout, done.stderr)
    assert ours.record["status"] == "resuming" and "gpu-node-1" in json.dumps(ours.compiled["run"]["environment"])
    assert [pod["metadata"]["name"] for pod in space.pods()] == ["plx"]


def test_the_server_attaches_after_an_outage_but_not_to_a_run_of_another_namespace(space, polyaxon, tmp_path):
    ours, foreign = add_run(polyaxon, space.name), add_run(polyaxon, "other-team").become("failed")
    polyaxon.refuses = {"artifact": 503}
    settings = {"polyaxon": {"url": polyaxon.url, "token": TOKEN}, "policy": {"mode": "propose"}}
    script = "echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1"
    serve = {"schedulers": ["kubernetes"]}
    with Server(
        tmp_path, "-n", space.name, serve=serve, settings=settings, KUBECONFIG=space.cluster.server_config
    ) as server:
        space.pod("own", ours.metadata(), script=script, gpus=1)
        space.pod("mislabelled", foreign.metadata(), script=script, gpus=1)
        server.judged("own", cause="gpu_memory")
        wait_for(lambda: "does not run that in the namespace" in server.log.read_text() and polyaxon.writes(), 60)
        server.kill()
        polyaxon.refuses = {}
        server.start()
        wait_for(lambda: ours.record["outputs"].get("inquest_cause") == "gpu_memory", 60)
    variables = polyaxon.variables | {"INQUEST_STATE_DIR": str(tmp_path)}
    for arguments in (["diagnose", "--attach"], ["retry", "--apply"]):
        done = space.inquest(*arguments, "pod/mislabelled", **variables)
        assert done.returncode != 0 and b"does not run that in the namespace" in done.stderr, done.stdout
    assert [call.route for call in polyaxon.calls if call.command != "GET" and foreign.uuid in call.route] == []
