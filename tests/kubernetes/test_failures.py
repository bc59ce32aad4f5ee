"""`inquest diagnose` on workloads that fail, with nothing deployed, under the role inquest-read."""

import json
import subprocess

import pytest
from fake_node import wait_for
from kube_cluster import LAUNCH_FAILURE, TRAINER, advice_of, advisories_of, cause_of, steps_of, uuid_of
from program import BINARY, ENVIRONMENT, diagnose, gaps_of

KEY_ERROR = """echo 'Traceback (most recent call last):'; echo '  File "train.py", line 3, in <module>'
echo "KeyError: 'labels'"; exit 1"""


def test_a_dra_gpu_that_turned_unhealthy_is_named_after_its_claim_and_its_health_are_erased(kube, space, tmp_path):
    pod, uuid = space.start_on_bad_gpu()
    running = space.diagnose("job/train")
    assert (cause_of(running), running["run"]["state"]) == ("gpu_unhealthy", "running")
    assert "Unhealthy" not in json.dumps(space.crash(pod)["status"])
    wait_for(lambda: not kube.api("GET", f"/apis/resource.k8s.io/v1/namespaces/{space.name}/resourceclaims/gpu"))

    report = space.diagnose("job/train", "--bundle", tmp_path / "case.tar.gz")
    verdict = report["verdict"]
    assert (verdict["cause"], verdict["confidence"], verdict["node"]) == ("gpu_unhealthy", "confirmed", "gpu-node-1")
    assert (verdict["device"]["uuid"], report["device_health"]) == (uuid, "unhealthy")
    assert steps_of(report) == {"telemetry": "clear", "pods": "cause"}
    assert diagnose(tmp_path / "case.tar.gz") == report
    subprocess.run(["tar", "-xzf", "case.tar.gz"], cwd=tmp_path, check=True)
    assert diagnose(tmp_path / "inquest-bundle/evidence")["verdict"]["device"] == verdict["device"]
    assert space.diagnose("-l", "job-name=train")["verdict"]["device"] == verdict["device"]
    anonymous = space.diagnose("job/train", "--anonymize")
    assert cause_of(anonymous) == "gpu_unhealthy" and "gpu-node-1" not in json.dumps(anonymous)

    member = kube.kubeconfig(token=kube.account(space.name, "member", "admin", only_in=space.name))
    limited = space.diagnose(f"pod/{pod['metadata']['name']}", kubeconfig=member)
    device = limited["verdict"]["device"]
    assert (cause_of(limited), device["uuid"], device["dra"]) == ("gpu_unhealthy", None, verdict["device"]["dra"])
    assert "list resourceslices.resource.k8s.io" in gaps_of(limited)["The devices' UUIDs and taints"]

    space.delete(pod)
    for target in ("job/train", f"pod/{pod['metadata']['name']}"):
        gone = space.diagnose(target)
        assert gone["verdict"]["device"]["uuid"] == uuid
        assert "deletes a log with its pod" in json.dumps(gone["gaps"])


@pytest.mark.parametrize(
    ("node", "reported", "health"), [("gpu-node-1", "Healthy", "healthy"), ("gpu-node-2", "Unknown", "unknown")]
)
def test_healthy_and_unknown_devices_are_not_blamed(kube, space, node, reported, health):
    space.job("train", node=node, template=space.template())
    pod = space.until("train", f'"{reported}"')
    own = space.claimed_gpu()
    kube.health(node, (own + 1) % 4, "Xid", "79")
    wait_for(lambda: not kube.is_whole())
    assert cause_of(space.diagnose("job/train")) == "healthy"
    space.crash(pod)
    report = space.diagnose("job/train")
    assert (cause_of(report), report["device_health"]) == ("device_error", health)
    assert [device["uuid"] for device in report["allocation"][0]["devices"]] == [uuid_of(node, own)]
    assert report["ruled_out"][0]["why"] == "the run did not hold this GPU"
    assert list(steps_of(report).items())[2:] == [("nodes", "clear"), ("gpu_daemons", "clear"), ("node", "skipped")]
    assert cause_of(space.diagnose(f"node/{node}")) == "gpu_lost"


@pytest.mark.parametrize(("state", "cause"), [(("Xid", "79"), "gpu_lost"), (("Removed",), "gpu_unhealthy")])
def test_a_driver_without_a_health_service_speaks_through_its_slice(kube, space, state, cause):
    space.job("train", node="gpu-node-2", template=space.template())
    pod = space.running("train")
    gpu = space.claimed_gpu()
    kube.health("gpu-node-2", gpu, *state)
    wait_for(lambda: not kube.is_whole())
    while_running = space.diagnose("job/train")["verdict"]
    space.crash(pod)
    for verdict in (while_running, space.diagnose("job/train")["verdict"]):
        assert (verdict["cause"], verdict["device"]["uuid"]) == (cause, uuid_of("gpu-node-2", gpu))


def test_a_device_plugins_gpu_is_blamed_only_in_the_pod_that_held_it(kube, space):
    for name in ("victim", "bystander"):
        space.pod(name, gpus=1)
    victim, bystander = (space.until(name, '"Healthy"') for name in ("victim", "bystander"))
    gpu = next(gpu for gpu in range(4) if uuid_of("gpu-node-3", gpu) in json.dumps(victim["status"]))
    kube.health("gpu-node-3", gpu, "Unhealthy")
    space.until("victim", '"Unhealthy"')
    wait_for(lambda: not kube.is_whole())
    assert cause_of(space.diagnose("pod/bystander")) == "healthy"
    assert space.diagnose("node/gpu-node-3")["verdict"]["device"]["uuid"] == uuid_of("gpu-node-3", gpu)
    space.crash(victim)
    space.crash(bystander)
    verdict = space.diagnose("pod/victim")["verdict"]
    assert (verdict["cause"], verdict["device"]["uuid"]) == ("gpu_unhealthy", uuid_of("gpu-node-3", gpu))
    assert cause_of(space.diagnose("pod/bystander")) == "device_error"


def test_out_of_memory_a_crash_loop_a_missing_image_and_a_success(space, tmp_path):
    space.pod(
        "oom",
        script="sleep 1; exec dd if=/dev/zero of=/dev/null bs=200M count=1",
        resources={"limits": {"memory": "32Mi"}},
    )
    space.pod("loop", script=KEY_ERROR, restartPolicy="Always")
    space.pod("no-image", container={"image": "localhost/absent:1", "imagePullPolicy": "Never"})
    space.job("fine", script="echo 'step 1 loss 2.0'")
    space.failed("oom")
    oom = space.diagnose("pod/oom")
    assert (cause_of(oom), oom["verdict"]["confidence"], list(steps_of(oom))) == (
        "host_oom",
        "confirmed",
        ["telemetry", "pods"],
    )
    space.until("loop", "CrashLoopBackOff")
    loop = space.diagnose("po/loop")
    assert (loop["verdict"]["exception"]["type"], loop["verdict"]["pod"]) == ("KeyError", "loop")
    assert "loop has restarted" in advisories_of(loop)
    space.until("no-image", "ErrImageNeverPull")
    assert cause_of(space.diagnose("pod/no-image")) == "image_pull"
    space.until("fine", "Succeeded")
    fine = space.diagnose("jobs.batch/fine")
    assert (cause_of(fine), fine["run"]["state"]) == ("healthy", "succeeded")

    (tmp_path / "kubectl-inquest").symlink_to(BINARY)
    env = ENVIRONMENT | space.environment()
    text = subprocess.check_output([tmp_path / "kubectl-inquest", "-n", space.name, "pod/oom"], env=env, text=True)
    assert text.startswith("APPLICATION") and "Checked" in text
    for target, why in (
        ("pod/absent", "has no trace of it"),
        ("gizmo/x", "no kind 'gizmo'"),
        ("node/absent", "has no such node"),
    ):
        done = space.inquest("diagnose", target)
        assert done.returncode == 2 and why in done.stderr.decode()


def test_a_restarted_container_is_judged_by_its_previous_log_until_it_gets_further(space):
    once = f"[ -e /kept/ran ] && {{ until [ -e /tmp/go ]; do sleep 0.2; done; {TRAINER}; }}\ntouch /kept/ran; echo 'step 2 loss 2.4'; {KEY_ERROR}"
    volume = {
        "volumes": [{"name": "kept", "emptyDir": {}}],
        "container": {"volumeMounts": [{"name": "kept", "mountPath": "/kept"}]},
    }
    space.pod("train", script=once, gpus=1, restartPolicy="OnFailure", **volume)
    space.until("train", '"restartCount": 1')
    pod = space.running("train")
    report = space.diagnose("pod/train")
    assert (cause_of(report), report["verdict"]["node"]) == ("exception", "gpu-node-3")
    assert report["timeline"][1]["source"] == "pods/train/trainer.previous.log"
    space.run_in(pod, "touch /tmp/go; sleep 2")
    report = space.diagnose("pod/train")
    assert (cause_of(report), report["verdict"]["title"]) == ("healthy", "Running, with warnings")
    assert "train has restarted 1 time" in advisories_of(report) and "KeyError" in report["findings"][0]["summary"]


def test_a_preempted_pod_is_explained_after_it_is_gone(kube, space):
    kube.create("scheduling.k8s.io/v1", "PriorityClass", space.name, value=1000)
    space.job("train", gpus=4, job={"backoffLimit": 3})
    name = space.running("train")["metadata"]["name"]
    space.pod("urgent", gpus=4, priorityClassName=space.name)
    space.running("urgent")
    space.until("train", "Unschedulable")
    report = space.diagnose("job/train")
    assert (cause_of(report), report["verdict"]["confidence"], report["verdict"]["pod"]) == (
        "preempted",
        "confirmed",
        name,
    )
    assert "Its replacement: No node has enough free GPUs" in [finding["summary"] for finding in report["findings"]]
    assert cause_of(space.diagnose(f"pod/{name}")) == "preempted"


def test_a_pod_that_someone_deleted_was_cancelled(space):
    space.pod("train", gpus=1)
    space.delete(space.running("train"))
    assert cause_of(space.diagnose("pod/train")) == "cancelled"


def test_any_owner_is_found_through_its_references_and_the_first_pod_to_fail_is_the_cause(kube, space):
    kube.define("jobset.x-k8s.io", "JobSet")
    for name in ("train", "other"):
        owner = space.create("jobset.x-k8s.io/v1", "JobSet", name)
        reference = {
            "apiVersion": "jobset.x-k8s.io/v1",
            "kind": "JobSet",
            "name": name,
            "uid": owner["metadata"]["uid"],
            "controller": True,
        }
        for part in ("a", "b"):
            space.job(f"{name}-{part}", metadata={"ownerReferences": [reference]}, gpus=1)
    pods = {name: space.running(name) for name in ("train-a", "train-b", "other-a", "other-b")}
    space.crash(pods["other-a"], "KeyError: 1")
    assert space.diagnose("jobset/train")["verdict"]["title"] == "Running, and all is well"
    space.crash(pods["train-b"], "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB")
    space.crash(pods["train-a"], "[rank0]: RuntimeError: Connection closed by peer [10.0.0.2]:4000")
    report = space.diagnose("JobSet/train")
    assert (cause_of(report), report["verdict"]["pod"], report["run"]["id"]) == (
        "gpu_oom",
        pods["train-b"]["metadata"]["name"],
        "train",
    )
    assert len(report["allocation"]) == 2
    victim = space.diagnose(f"pod/{pods['train-a']['metadata']['name']}")
    assert victim["gaps"][-1]["command"] == f"inquest diagnose -n {space.name} job/train-a"


def test_a_change_of_nodes_and_gpus_is_pointed_out_beside_an_nccl_error_only(kube, space):
    kube.api("PATCH", "/api/v1/nodes/gpu-node-2", {"metadata": {"labels": {"nvidia.com/gpu.product": "NVIDIA-A100"}}})
    nccl = "torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:275, unhandled system error, NCCL version 2.21.5"
    variables = [{"name": "NCCL_SOCKET_IFNAME", "value": "eth0"}, {"name": "HF_TOKEN", "value": "hf_" + "a" * 34}]
    for name, node, words in (
        ("first", "gpu-node-1", LAUNCH_FAILURE),
        ("second", "gpu-node-2", nccl),
        ("third", "gpu-node-1", "KeyError: 1"),
    ):
        space.job(name, node=node, container={"env": variables})
        space.crash(space.running(name), words)
    said = advisories_of(space.diagnose("job/second"))
    kube.api(
        "PATCH",
        "/api/v1/nodes/gpu-node-2",
        {"metadata": {"labels": {"nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"}}},
    )
    assert "first ran on gpu-node-1 (NVIDIA-H100-80GB-HBM3), and this run on gpu-node-2 (NVIDIA-A100)" in said
    assert said.endswith("it sets NCCL_SOCKET_IFNAME=eth0")
    third = space.diagnose("job/third")
    assert not third["advisories"] and "cordon" not in advice_of(third)
