"""Each rung of the scheduling ladder, by hand and by policy."""

import pytest
from fake_node import wait_for
from kube_cluster import TRAINER
from kube_remedies import BATCH, Retrier, changes, declaring, steps

TYPE, H100 = "nvidia.com/gpu.product", "NVIDIA-H100-80GB-HBM3"
SCRIPT = f": --batch 32; {TRAINER}"
IMPATIENT = {"INQUEST_WAIT_AFTER": "1s", "INQUEST_RETRY_RUNG_WAIT": "2s"}
ALL_RUNGS = f"""{BATCH}, less_memory: true, one_gpu: true, gradient_checkpointing: {{variable: RECOMPUTE, value: "1"}},
  gpu_types: [{{name: H200, memory: 141Gi}}, {{name: {H100}, memory: 80Gi}}],
  checkpoint_volume: data, checkpoint_destination: {{variable: HUB_MODEL_ID, value: acme/model}}"""


@pytest.fixture
def far_volume(kube, space):
    """A pod's fields for a claim in a zone with no nodes."""
    zone = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["far"]}]}
    size = {"accessModes": ["ReadWriteMany"], "storageClassName": space.name}
    place = {"local": {"path": "/tmp"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [zone]}}}
    kube.create("v1", "PersistentVolume", space.name, spec={**size, **place, "capacity": {"storage": "1Gi"}})
    space.create("v1", "PersistentVolumeClaim", "data", spec={**size, "resources": {"requests": {"storage": "1Gi"}}})
    wait_for(lambda: kube.api("GET", f"/api/v1/persistentvolumes/{space.name}")["status"]["phase"] == "Bound")
    return {
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
        "container": {"volumeMounts": [{"name": "data", "mountPath": "/ckpt"}]},
    }


def test_the_server_climbs_until_each_job_schedules_or_nothing_is_left(space, far_volume, tmp_path):
    cases = {
        "type": {"gpus": 1, "nodeSelector": {TYPE: "H200"}},
        "zone": {"gpus": 1, **far_volume},
        "many": {"gpus": 8},
        "both": {"gpus": 8, "resources": {"requests": {"cpu": "900"}}},
    }
    with Retrier(space, tmp_path).server(wait_after="2s", retry={"rung_wait": "2s"}) as server:
        for name, spec in cases.items():
            space.job(name, metadata=declaring(ALL_RUNGS), script=SCRIPT, **spec)
        space.job("undeclared", script=SCRIPT, gpus=8)
        made = {name: changes(server.incident(f"job/{name}", "done")["plan"]) for name in ("type", "zone", "many")}
        for name in made:
            space.running(f"{name}-r")
        assert server.incident("job/both-r", "refused")["why"].endswith("schedules. Tried: Rung 4: one GPU.")
        assert "kubectl annotate" in server.incident("job/undeclared", "refused")["plan"]["notes"][-1]
    halved = {"--batch": ("32", "16")}
    assert made == {
        "type": {**halved, "ACCUMULATE": (None, "2"), "GPU type": (f"{TYPE}=H200", f"{TYPE}={H100}")},
        "zone": {"HUB_MODEL_ID": (None, "acme/model"), "volume": ("data", None)},
        "many": {**halved, "ACCUMULATE": (None, "16"), "RECOMPUTE": (None, "1"), "nvidia.com/gpu limits": ("8", "1")},
    }
    jobs = space.jobs()
    assert sorted(name for name, job in jobs.items() if job["spec"]["suspend"]) == sorted(cases) and len(jobs) == 9


def test_by_hand_a_pod_gets_less_memory_and_then_leaves_its_volume(space, far_volume, tmp_path):
    retrier = Retrier(space, tmp_path)
    memory = {"requests": {"memory": "4Ti"}}
    space.pod("train", declaring(ALL_RUNGS), script=SCRIPT, gpus=1, resources=memory, **far_volume)
    space.until("train", "Unschedulable")
    assert "given 5 min" in retrier("retry", "pod/train", "--apply", status=4)["refusal"]
    unknown = retrier("retry", "pod/train", "--force", "--reason", "now", status=4)
    assert "--peak-memory gives one" in unknown["notes"][0]

    plan = retrier("retry", "pod/train", "--apply", "--wait", "--peak-memory", "100Mi", **IMPATIENT)
    assert steps(plan) == [("create", "done"), ("withdraw", "done"), ("start", "done")] * 2
    assert (changes(plan)["memory requests"], changes(plan)["volume"]) == (("4Ti", "120Mi"), ("data", None))
    assert plan["recoveries"][0]["outcome"] == "recovered"
    assert [f"pod/{pod['metadata']['name']}" for pod in space.pods()] == [plan["follow_up"]]


def test_a_scale_up_a_queue_and_a_taint_are_not_climbed_over(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path)

    def refusal_of(name, **variables):
        return retrier("retry", f"pod/{name}", "--apply", status=4, **IMPATIENT, **variables)

    space.pod("scaling", declaring(ALL_RUNGS), script=SCRIPT, gpus=8)
    pod = {"apiVersion": "v1", "kind": "Pod", **space.until("scaling", "Unschedulable")}
    space.event(pod, "TriggeredScaleUp", "pod triggered scale-up: [{gpus 0->1 (max: 4)}]", "cluster-autoscaler")
    space.pod("gated", declaring(ALL_RUNGS), script=SCRIPT, gpus=8, schedulingGates=[{"name": "example.com/queue"}])
    try:
        kube.kubectl("taint", "node", "gpu-node-1", "dedicated=vision:NoSchedule")
        kube.kubectl("taint", "node", "gpu-node-2", "nvidia.com/gpu-unhealthy:NoSchedule")
        for name, node in (("dedicated", "gpu-node-1"), ("unhealthy", "gpu-node-2")):
            space.pod(name, node=node)
            space.until(name, "Unschedulable")
        wait_for(lambda: "no viable" in refusal_of("unhealthy")["refusal"])
        assert "{key: dedicated, operator: Exists" in refusal_of("dedicated")["notes"][-1]
        assert refusal_of("unhealthy")["notes"][-1].endswith("must not be tolerated.")
    finally:
        for node in ("gpu-node-1", "gpu-node-2"):
            kube.api("PATCH", f"/api/v1/nodes/{node}", {"spec": {"taints": None}})
    assert "15 min" in refusal_of("scaling")["refusal"]
    assert "lose its place" in refusal_of("gated", INQUEST_RETRY_QUEUE_ALERT="1s")["refusal"]
    assert len(space.pods()) == 4
