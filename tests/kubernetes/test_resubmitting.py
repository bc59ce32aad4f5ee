"""`retry` and `verify` by hand. JobSet, Kubeflow and Kueue are stand-ins: their objects, with no controller."""

from concurrent.futures import ThreadPoolExecutor

from fake_node import wait_for
from kube_cluster import pod_spec
from kube_remedies import BATCH, Retrier, changes, declaring, steps

FORCE = ("--force", "--reason", "the data is mended")
GPU_OOM = "echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'; exit 1"
HOST_OOM = "echo step 1 loss 2.0; sleep 1; exec dd if=/dev/zero of=/dev/null bs=36M count=1"
STARTED = [("create", "done"), ("start", "done")]


def spent(space, name):
    wait_for(lambda: any(one["type"] == "Failed" for one in space.jobs()[name]["status"].get("conditions", [])))
    return f"job/{name}"


def test_each_cause_gets_its_plan(space, tmp_path):
    retrier = Retrier(space, tmp_path)
    space.job("host", script=HOST_OOM, resources={"limits": {"memory": "32Mi"}})
    space.job("gpu", script=f": --batch 12; [ $ACCUMULATE = 2 ] || {{ {GPU_OOM}; }}")
    space.job("bug", script="echo 'KeyError: 7'; exit 1")
    nccl = "echo 'NCCL WARN Bootstrap : no socket interface found'; echo 'ncclInternalError: Internal check failed'; exit 1"
    space.job("nccl", script=nccl, container={"env": [{"name": "NCCL_SOCKET_IFNAME", "value": "eth9"}]})
    space.job("live")

    plan = retrier("retry", spent(space, "host"))
    assert steps(plan) == [("create", "planned"), ("start", "planned")] and len(space.jobs()) == 5
    assert changes(plan) == {"memory limits": ("32Mi", "48Mi")}
    assert retrier("retry", "job/host", "--apply", "--wait")["recoveries"][0]["outcome"] == "recovered"

    advice = retrier("retry", spent(space, "gpu"), "--apply", status=4)
    assert f"kubectl annotate -n {space.name} job/gpu inquest/adapt=" in advice["notes"][0]
    (tmp_path / "adapt.yaml").write_text(f"{{{BATCH}}}")
    arguments = ("retry", "job/gpu", "--apply", "--adapt", tmp_path / "adapt.yaml")
    with ThreadPoolExecutor() as pool:
        racing = list(pool.map(lambda _: retrier(*arguments), range(3)))
    assert changes(racing[0]) == {"--batch": ("12", "6"), "ACCUMULATE": (None, "2")}
    assert retrier("verify", racing[0]["follow_up"], "--wait")["outcome"] == "recovered"
    assert steps(retrier(*arguments)) == [("create", "unneeded"), ("start", "unneeded")] and len(space.jobs()) == 7

    assert "NCCL_SOCKET_IFNAME=eth9" in retrier("retry", spent(space, "nccl"), status=4)["notes"][0]
    assert "in the program" in retrier("retry", spent(space, "bug"), "--apply", status=4)["refusal"]
    forced = retrier("retry", "job/bug", "--apply", "--wait", *FORCE, status=1)
    assert forced["recoveries"][0]["outcome"] == "failed_same_way"
    assert FORCE[2] in "".join(file.read_text() for file in tmp_path.rglob("journal*"))
    assert not retrier("retry", "job/live", "--apply")["steps"]


def test_an_owner_who_may_not_exclude_avoids_the_node_and_an_operator_the_device(kube, space, tmp_path):
    space.job("train", template=space.template(), nodeSelector={"nvidia.com/gpu.present": "true"})
    node = space.running("train")["spec"]["nodeName"]
    kube.health(node, space.claimed_gpu(), "Xid", "79")
    wait_for(lambda: space.diagnose("job/train")["verdict"]["cause"] == "gpu_lost")
    space.crash(space.running("train"))
    owner = Retrier(space, tmp_path)
    plan = owner("retry", spent(space, "train"))
    assert changes(plan) == {"node affinity": (None, f"metadata.name NotIn {node}")}
    kube.bind(space.name, "retrier", "inquest-fix")
    wait_for(lambda: steps(owner("retry", "job/train"))[0] == ("taint_device", "planned"))
    plan = owner("retry", "job/train", "--apply", "--wait")
    assert (steps(plan), changes(plan)) == ([("taint_device", "done"), *STARTED], {})
    assert plan["recoveries"][0]["checks"]["placement"]["passed"]


def test_verify_takes_a_controllers_replacement_and_a_manual_resubmission(space, tmp_path):
    retrier = Retrier(space, tmp_path)
    failing = f"echo step 1 loss 2; echo Saving model checkpoint to /ckpt/checkpoint-1; echo step 2 loss 2; {GPU_OOM}"
    space.job("first", script=failing)
    spent(space, "first")
    for name, first_step in (("resumed", 2), ("afresh", 1)):
        space.pod(name, script=f"seq {first_step} 9 | sed 's/.*/step & loss 2/'; sleep 600")
    results = [retrier("verify", f"pod/{name}", "--after", "job/first", "--wait") for name in ("resumed", "afresh")]
    assert [result["outcome"] for result in results] == ["recovered", "unverified"]
    assert "did not resume from the checkpoint" in results[1]["summary"]

    space.job("twice", {"backoffLimit": 1}, script=failing)
    result = retrier("verify", spent(space, "twice"))
    assert (result["outcome"], result["failed"]) == ("failed_same_way", "job/twice")


def test_a_full_volume_is_enlarged_and_nothing_on_it_is_removed(kube, space, tmp_path):
    kube.create(
        "storage.k8s.io/v1", "StorageClass", space.name, provisioner="example.com/disk", allowVolumeExpansion=True
    )
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": space.name}
    place = {"hostPath": {"path": str(kube.folder / space.name), "type": "DirectoryOrCreate"}}
    kube.create("v1", "PersistentVolume", space.name, spec={**size, **place, "capacity": {"storage": "1Gi"}})
    space.create("v1", "PersistentVolumeClaim", "data", spec={**size, "resources": {"requests": {"storage": "1Gi"}}})
    space.job(
        "train",
        script="mkdir -p /ckpt/checkpoint-5; echo step 5 loss 2; echo Saving model checkpoint to /ckpt/checkpoint-5;"
        "echo step 6 loss 2; echo 'OSError: [Errno 28] No space left on device'; exit 1",
        volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
        container={"volumeMounts": [{"name": "data", "mountPath": "/ckpt"}]},
    )
    plan = Retrier(space, tmp_path)("retry", spent(space, "train"), "--apply")
    assert steps(plan) == [("resize", "done"), *STARTED] and "ls -dt /ckpt/checkpoint-[0-9]*" in plan["notes"][0]
    claim = kube.api("GET", f"/api/v1/namespaces/{space.name}/persistentvolumeclaims/data")
    assert claim["spec"]["resources"]["requests"]["storage"] == "2Gi"
    assert (kube.folder / space.name / "checkpoint-5").exists()


def test_a_jobset_a_pytorchjob_and_a_job_of_kueue_are_copied_whole(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path)
    script = f": --batch 8; {GPU_OOM}"
    template = {"spec": pod_spec(script, gpus=1)}
    failed = {"conditions": [{"type": "Failed", "status": "True"}]}

    def reference_to(owner):
        names = {key: owner["metadata"][key] for key in ("name", "uid")}
        return [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True, **names}]

    for group, kind, spec in (
        (
            "jobset.x-k8s.io",
            "JobSet",
            {"replicatedJobs": [{"name": "w", "template": {"spec": {"template": template}}}]},
        ),
        ("kubeflow.org", "PyTorchJob", {"pytorchReplicaSpecs": {"Worker": {"replicas": 1, "template": template}}}),
    ):
        kube.define(group, kind)
        owner = space.create(f"{group}/v1", kind, name := kind.lower(), declaring(BATCH), spec=spec, status=failed)
        space.pod(f"{name}-0", {"ownerReferences": reference_to(owner)}, script=script, gpus=1)
        space.failed(name)
        plan = retrier("retry", f"pod/{name}-0", "--apply")
        copy = kube.api("GET", f"/apis/{group}/v1/namespaces/{space.name}/{name}s/{plan['follow_up'].split('/')[1]}")
        assert (plan["target"], steps(plan)) == (f"{name}/{name}", STARTED)
        assert "--batch 4" in str(copy["spec"]) and "'suspend': False" in str(copy["spec"]) and "status" not in copy

    kube.define("kueue.x-k8s.io", "Workload")
    queued = declaring(BATCH) | {"labels": {"kueue.x-k8s.io/queue-name": "main"}}
    job = space.job("queued", metadata=queued, script=script, gpus=1, node="gpu-node-3")
    admission = {"podSets": [{"name": "main", "template": template}]}
    space.create("kueue.x-k8s.io/v1", "Workload", "job-queued", {"ownerReferences": reference_to(job)}, spec=admission)
    plan = retrier("retry", spent(space, "queued"), "--apply")
    copy = space.jobs()[plan["follow_up"].removeprefix("job/")]["spec"]
    assert steps(plan) == [("create", "done")] and copy["suspend"] and "nodeSelector" not in copy["template"]["spec"]
