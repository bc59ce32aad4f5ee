"""A lost node, a restart of the API server and a compacted past. These come last, since they shake the cluster."""

import json
import subprocess

from fake_node import wait_for
from kube_cluster import TOOLS, cause_of, steps_of, uuid_of
from kube_remedies import Retrier, steps
from program import gaps_of
from served import Server


def compact(kube):
    """What the API server has etcd do every five minutes."""
    etcdctl = [TOOLS / "conda/bin/etcdctl", "--endpoints=127.0.0.1:2379", "-w", "json"]
    revision = json.loads(subprocess.check_output([*etcdctl, "put", "/test", "x"]))["header"]["revision"]
    subprocess.run([*etcdctl, "compact", str(revision)], check=True, capture_output=True)


def api_answers(kube):
    try:
        return kube.api("GET", "/apis/resource.k8s.io/v1/resourceslices") and kube.node("gpu-node-1")
    except (OSError, AssertionError):
        return False


def test_a_lost_node(kube, space, tmp_path):
    with Server(tmp_path, "-n", space.name, KUBECONFIG=kube.server_config) as server:
        space.job("train", gpus=1)
        space.job("cut-off", gpus=1)
        space.running("train")
        cut_off = space.running("cut-off")["metadata"]["name"]
        retrier = Retrier(space, tmp_path)

        def while_it_is_away():
            wait_for(lambda: kube.condition("gpu-node-3", "Ready")["status"] == "Unknown", 120)
            report = space.diagnose("job/train")
            assert (cause_of(report), report["verdict"]["node"], steps_of(report)["nodes"]) == (
                "node_lost",
                "gpu-node-3",
                "cause",
            )
            assert "the kubelet of gpu-node-3 does not answer" in gaps_of(report).values()
            assert cause_of(space.diagnose("node/gpu-node-3")) == "node_lost"
            server.judged("train", cause="node_lost", revision=1)
            kube.api("DELETE", f"{space.pods_path}/{cut_off}?gracePeriodSeconds=0")
            wait_for(lambda: "may still run on gpu-node-3" in json.dumps(retrier("retry", "job/cut-off", status=None)))

        kube.restart("gpu-node-3-kubelet", while_it_is_away)
        kube.heal()
        assert steps(retrier("retry", "job/cut-off", "--apply")) == [("create", "done"), ("start", "done")]
        assert cause_of(space.diagnose("node/gpu-node-3")) == "healthy"
        pod = space.running("train")
        wait_for(lambda: cause_of(space.diagnose("job/train")) == "healthy")
        space.crash(pod, "KeyError: 1")
        server.judged("train", cause="exception")


def test_the_server_outlasts_a_restart_of_the_api_server_and_a_410_mid_watch(kube, space, tmp_path):
    with Server(tmp_path, "-n", space.name, KUBECONFIG=kube.server_config) as server:
        space.pod("doomed", gpus=1)
        space.job("early", node="gpu-node-2", template=space.template("other"))
        doomed, early = space.running("doomed"), space.running("early")
        gpu = space.claimed_gpu("other")
        wait_for(lambda: len(server.runs(state="running")) == 2)
        # While it is stopped, its watches break, and the revision that it would resume from expires.
        kube.bed("signal", "apiserver", "KILL")
        wait_for(lambda: "watch of pods" in server.log.read_text())
        server.process.send_signal(19)
        try:
            kube.bed("start", "apiserver")
            wait_for(lambda: api_answers(kube), 120)
            space.crash(early)
            space.delete(doomed)
            kube.restart("apiserver", lambda: compact(kube))
            wait_for(lambda: api_answers(kube), 120)
        finally:
            server.process.send_signal(18)
        record = server.judged("early", cause="device_error")
        assert f"watch of pods in {space.name}: its revision has expired (410)" in server.log.read_text()
        devices = server.call(f"/api/v1/runs/{record['id']}/report")[1]["allocation"][0]["devices"]
        assert [device["uuid"] for device in devices] == [uuid_of("gpu-node-2", gpu)]
        server.judged("doomed", rule="kubernetes.pod_vanished")
        # After the restarts, the controller may take a while to release the claim.
        wait_for(
            lambda: not kube.api("GET", f"/apis/resource.k8s.io/v1/namespaces/{space.name}/resourceclaims/other"), 120
        )
        assert "5 to 10 minutes" in gaps_of(space.diagnose("job/early"))["What Kubernetes erased when the pods ended"]

        space.pod("later", gpus=1, script="echo KeyError: 1; exit 1")
        server.judged("later", cause="exception")
        wait_for(lambda: b'server_part_up{part="watch of nodes"} 1' in server.call("/metrics")[1])
