"""Each kind of Pending. Kueue, Karpenter and the GPU Operator are stand-ins: their objects, with no controller."""

from fake_node import wait_for
from kube_cluster import advice_of, cause_of, pod_spec, steps_of
from program import gaps_of


def reference_to(owner):
    return {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        **{key: owner["metadata"][key] for key in ("name", "uid")},
    }


def test_each_reason_of_the_scheduler(kube, space):
    affinity = {
        "required": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": "zone", "operator": "In", "values": ["far"]}]}]
        }
    }
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": space.name}
    volume = {**size, "capacity": {"storage": "1Gi"}, "local": {"path": "/tmp"}, "nodeAffinity": affinity}
    kube.create("v1", "PersistentVolume", space.name, spec=volume)
    space.create("v1", "PersistentVolumeClaim", "data", spec={**size, "resources": {"requests": {"storage": "1Gi"}}})
    wait_for(lambda: kube.api("GET", f"/api/v1/persistentvolumes/{space.name}")["status"]["phase"] == "Bound")
    cases = {
        "huge": ({"gpus": 8}, "insufficient_gpu"),
        "memory": ({"resources": {"requests": {"memory": "4Ti"}}}, "insufficient_memory"),
        "cpu": ({"resources": {"requests": {"cpu": "900"}}}, "insufficient_cpu"),
        "selector": ({"node": "nowhere"}, "placement_rules"),
        "claim": ({"template": space.template(count=8)}, "claim_unallocatable"),
        "zone": ({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}, "volume_zone"),
        "gated": ({"schedulingGates": [{"name": "example.com/wait"}]}, "queued"),
    }
    for name, (spec, _) in cases.items():
        space.pod(name, **spec)
    space.until("claim", "cannot allocate all claims")
    space.until("zone", "affinity")
    rule = {
        "deviceSelector": {"pool": "gpu-node-1", "device": "gpu-2"},
        "taint": {"key": "repair", "effect": "NoSchedule"},
    }
    kube.create("resource.k8s.io/v1alpha3", "DeviceTaintRule", "repair", spec=rule)
    tainted = space.diagnose("pod/claim")
    kube.api("DELETE", "/apis/resource.k8s.io/v1alpha3/devicetaintrules/repair")
    assert tainted["advisories"][0]["device"]["dra"]["device"] == "gpu-2"
    reports = {name: space.until(name, "PodScheduled") and space.diagnose(f"pod/{name}") for name in cases}
    assert {name: cause_of(report) for name, report in reports.items()} == {
        name: case[1] for name, case in cases.items()
    }
    assert {report["run"]["state"] for report in reports.values()} == {"pending"}
    for name in ("huge", "claim"):
        assert advice_of(reports[name]).startswith(
            "Scaling cannot help: one pod asks for 8 GPUs, and the largest node that it may use has 4"
        )

    member = kube.kubeconfig(token=kube.account(space.name, "member", "view", only_in=space.name))
    limited = space.diagnose("pod/huge", kubeconfig=member)
    assert (cause_of(limited), steps_of(limited)["nodes"]) == ("insufficient_gpu", "not_read")
    assert gaps_of(limited)["The state of the nodes"] == "forbidden; it needs the permission to list nodes"


def test_a_full_pool_and_what_the_autoscalers_say_of_it(kube, space):
    kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"metadata": {"labels": {"karpenter.sh/nodepool": "h100"}}})
    space.pod("holder", gpus=4)
    space.running("holder")
    space.job("train", gpus=2, job={"parallelism": 3, "completions": 3})
    wait_for(lambda: len(space.pods("train")) == 3)
    pod = {"apiVersion": "v1", "kind": "Pod", **space.until("train", "Unschedulable")}
    assert advice_of(space.diagnose("job/train")).startswith("Scale the pool h100 up by 2 nodes")

    space.event(
        pod, "NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached", "cluster-autoscaler"
    )
    assert advice_of(space.diagnose("job/train")).startswith(
        "The autoscaler adds no node: 1 max node group size reached"
    )

    kube.define("karpenter.sh", "NodePool", "Cluster")
    space.event(pod, "Nominated", "Pod should schedule on: nodeclaim/h100-x7")
    claim = {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "metadata": {"name": "h100-x7"}}
    space.event(
        claim,
        "InsufficientCapacityError",
        "NodeClaim h100-x7 event: creating instance, insufficient capacity, all requested instance types were unavailable during launch",
        space="default",
    )
    report = space.diagnose("job/train")
    assert "insufficient capacity" in str(report["timeline"]) and "wait for it to join" not in advice_of(report)

    kube.create(
        "karpenter.sh/v1",
        "NodePool",
        "h100",
        spec={"limits": {"nvidia.com/gpu": 4}},
        status={"resources": {"nvidia.com/gpu": "4"}},
    )
    said = advice_of(space.diagnose("job/train"))
    kube.api("DELETE", "/apis/karpenter.sh/v1/nodepools/h100")
    assert said.startswith("Raise spec.limits of the NodePool h100")


def test_a_job_with_no_pods_waits_for_a_quota_for_kueue_or_for_nothing(kube, space):
    for kind, scope in (("Workload", "Namespaced"), ("LocalQueue", "Namespaced"), ("ClusterQueue", "Cluster")):
        kube.define("kueue.x-k8s.io", kind, scope)
    group = {"flavors": [{"name": "h100", "resources": [{"name": "nvidia.com/gpu", "nominalQuota": 8}]}]}
    used = {
        "pendingWorkloads": 3,
        "flavorsReservation": [{"name": "h100", "resources": [{"name": "nvidia.com/gpu", "total": "8"}]}],
    }
    kube.create("kueue.x-k8s.io/v1", "ClusterQueue", space.name, spec={"resourceGroups": [group]}, status=used)
    space.create("kueue.x-k8s.io/v1", "LocalQueue", "main", spec={"clusterQueue": space.name})
    lead = "couldn't assign flavors to pod set main: "
    cases = {
        "quota": (
            "QuotaReserved",
            "False",
            "Pending",
            lead + "insufficient unused quota for nvidia.com/gpu in flavor h100, 2 more needed",
        ),
        "placement_rules": (
            "QuotaReserved",
            "False",
            "Pending",
            lead + "untolerated taint {spot true NoSchedule <nil>} in flavor h100",
        ),
        "admission_denied": ("QuotaReserved", "False", "Inadmissible", "LocalQueue other doesn't exist"),
        "preempted": (
            "Evicted",
            "True",
            "Preempted",
            "Preempted to accommodate a workload (UID: 1, JobUID: 2) due to prioritization in the ClusterQueue",
        ),
        "evicted": ("Evicted", "True", "PodsReadyTimeout", "Exceeded the PodsReady timeout team/job-x"),
        "queued": ("QuotaReserved", "True", "QuotaReserved", "Quota reserved in ClusterQueue main"),
    }
    reports = {}
    for cause, condition in cases.items():
        job = space.job(name := cause.replace("_", "-"), gpus=2, job={"suspend": True})
        status = {"conditions": [dict(zip(("type", "status", "reason", "message"), condition, strict=True))]}
        if cause == "queued":
            status["admissionChecks"] = [
                {"name": "provisioning", "state": "Pending", "message": "Waiting for capacity"}
            ]
        space.create(
            "kueue.x-k8s.io/v1",
            "Workload",
            f"job-{name}",
            {"ownerReferences": [reference_to(job)]},
            spec={"queueName": "main"},
            status=status,
        )
        reports[cause] = space.diagnose(f"job/{name}")
    assert [cause_of(report) for report in reports.values()] == list(cases)
    assert "flavor h100: 8 of 8 nvidia.com/gpu in use, 3 waiting" in str(reports["quota"]["timeline"])
    assert "provisioning" in reports["queued"]["verdict"]["summary"]

    space.job("paused", gpus=2, job={"suspend": True})
    assert cause_of(space.diagnose("job/paused")) == "healthy"
    wait_for(lambda: cause_of(space.diagnose("job/paused", INQUEST_WAIT_AFTER="1s")) == "queued")
    space.create("v1", "ResourceQuota", "gpus", spec={"hard": {"requests.nvidia.com/gpu": 1}})
    wait_for(lambda: kube.api("GET", f"/api/v1/namespaces/{space.name}/resourcequotas/gpus")["status"])
    space.job("greedy", gpus=2)
    wait_for(lambda: space.events("FailedCreate"))
    assert cause_of(space.diagnose("job/greedy")) == "quota"


def test_a_node_that_offers_no_gpus_is_traced_to_its_driver_container(kube, space):
    def daemon(name, script):
        spec = pod_spec(
            script, "gpu-node-3", restartPolicy="Always", volumes=[{"name": "dev", "hostPath": {"path": "/dev"}}]
        )
        labels = {"app": name}
        space.create(
            "apps/v1",
            "DaemonSet",
            name,
            spec={"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}},
        )

    for gpu in range(4):
        kube.health("gpu-node-3", gpu, "Removed")
    wait_for(lambda: kube.node("gpu-node-3")["status"]["allocatable"]["nvidia.com/gpu"] == "0")
    space.pod("train", gpus=1)
    space.until("train", "Unschedulable")
    assert (cause_of(report := space.diagnose("pod/train")), steps_of(report)["nodes"]) == ("device_plugin", "lead")

    daemon("nvidia-device-plugin-daemonset", "echo 'KeyError: not the run'; exit 1")
    daemon("nvidia-driver-daemonset", "echo 'Could not resolve Linux kernel version'; exit 1")
    for name in ("nvidia-device-plugin", "nvidia-driver"):
        space.until(name, "CrashLoopBackOff")
    for target in ("pod/train", "node/gpu-node-3"):
        report = space.diagnose(target)
        assert (report["verdict"]["rule"], report["verdict"]["node"]) == ("daemon.kernel_headers", "gpu-node-3")
        assert list(steps_of(report).items())[-2:] == [("nodes", "lead"), ("gpu_daemons", "cause")]
