"""`fix` and `release`, by hand and by policy, under the role inquest-fix. The pool has 12 GPUs, so its cap is 4."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_node import XID_79, FakeNode, wait_for
from kube_cluster import TAINT_RULES, TRAINER, advice_of, cause_of, pod_spec, uuid_of
from program import run
from served import READER, Daemon, Server, stand_in

SLICES = "/apis/resource.k8s.io/v1/resourceslices"
TAINT = "inquest/unhealthy"
FORCE = ("--force", "--reason", "it smells of smoke")


class Operator:
    def __init__(self, space, folder):
        self.space, self.kube, self.folder = space, space.cluster, folder
        self.config = self.kube.kubeconfig(token=self.kube.account(space.name, "fixer", "inquest-read", "inquest-fix"))
        self.settings = {}

    def __call__(self, *arguments, status=0, kubeconfig=None):
        """The command's JSON. A status of None takes any."""
        (file := self.folder / f"settings-{next(self.kube.names)}.yaml").write_text(json.dumps(self.settings))
        flags = ("--format", "json", "--config", file, "--kubeconfig", kubeconfig or self.config)
        variables = {"INQUEST_STATE_DIR": str(self.folder / "state"), "INQUEST_KUBERNETES_NAMESPACE": self.space.name}
        done = run(*arguments, *flags, env=variables)
        assert status in (None, done.returncode) and done.stdout, (done.stdout + done.stderr).decode()
        return json.loads(done.stdout)

    def server(self, **policy):
        settings = {"policy": {"mode": "act", **policy}}
        serve = {"schedulers": ["kubernetes"]}
        return Server(self.folder, "-n", self.space.name, serve=serve, settings=settings, KUBECONFIG=self.config)


@pytest.fixture
def operator(space, tmp_path):
    yield Operator(space, tmp_path)
    for node in space.cluster.api("GET", "/api/v1/nodes")["items"]:
        if any(condition["type"] == "InquestFault" for condition in node["status"]["conditions"]):
            patch_condition(space.cluster, node["metadata"]["name"], {"$patch": "delete"})


def steps(plan):
    return [(step["action"], step["result"]) for step in plan["steps"]]


def tainted(kube):
    selectors = (rule["spec"]["deviceSelector"] for rule in kube.taint_rules())
    return sorted((selector["pool"], selector["device"]) for selector in selectors)


def marks(kube, node):
    spec = kube.node(node)["spec"]
    return spec.get("unschedulable", False), any(taint["key"] == TAINT for taint in spec.get("taints", []))


def slice_of(kube, node):
    return kube.api("GET", f"{SLICES}?fieldSelector=spec.nodeName={node}")["items"][0]


def set_xid(kube, node, gpu, code=None):
    """Waits until the driver's taint is there, or gone."""
    kube.health(node, gpu, *(("Xid", str(code)) if code else ("Healthy",)))
    wait_for(lambda: ("taints" in slice_of(kube, node)["spec"]["devices"][gpu]) == bool(code))


def patch_condition(kube, node, fields):
    patch = {"status": {"conditions": [{"type": "InquestFault", **fields}]}}
    kube.kubectl("patch", "node", node, "--subresource=status", "-p", json.dumps(patch))


def pass_check(kube, node):
    """As the agent would, in a later second than any hold so far."""
    time.sleep(1.05 - time.time() % 1)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    patch_condition(kube, node, {"status": "False", "reason": "ChecksPass", "lastTransitionTime": now})


def swap_names(kube, node):
    """As a reboot may: the first two GPUs come up in the other order."""
    published = slice_of(kube, node)
    first, second = published["spec"]["devices"][:2]
    first["attributes"], second["attributes"] = second["attributes"], first["attributes"]
    published["spec"]["pool"]["generation"] += 1
    kube.api("PUT", f"{SLICES}/{published['metadata']['name']}", published)


def incidents(server, kind):
    return [one for one in server.call("/api/v1/incidents")[1]["incidents"] if one["kind"] == kind]


def states(server, kind="fault"):
    return sorted(incident["state"] for incident in incidents(server, kind))


def test_one_device_goes_out_for_a_failed_job_and_comes_back_only_with_a_passing_check(kube, space, operator):
    pod, uuid = space.start_on_bad_gpu()
    space.crash(pod)
    assert f"inquest fix -n {space.name} pod/train-" in advice_of(space.diagnose("job/train"))
    plan = operator("fix", "job/train")
    assert steps(plan) == [("taint_device", "planned")] and plan["steps"][0]["subject"] == uuid and not tainted(kube)
    denied = operator("fix", "job/train", "--apply", status=1, kubeconfig=kube.reader_config)
    assert "permission to create devicetaintrules.resource.k8s.io" in denied["steps"][0]["detail"]

    assert steps(operator("fix", "job/train", "--apply")) == [("taint_device", "done")]
    assert steps(operator("fix", "job/train", "--apply")) == [("taint_device", "unneeded")]
    (rule,) = kube.taint_rules()
    selector = {"driver": "gpu.nvidia.com", "pool": "gpu-node-1", "device": f"gpu-{uuid[11]}"}
    assert (rule["spec"]["deviceSelector"], marks(kube, "gpu-node-1")) == (selector, (False, False))
    space.pod("next", node="gpu-node-1", template=space.template("three", count=3))
    space.running("next")
    claim = kube.api("GET", f"/apis/resource.k8s.io/v1/namespaces/{space.name}/resourceclaims/three")
    assert selector["device"] not in json.dumps(claim["status"]["allocation"])

    kube.health("gpu-node-1", int(uuid[11]), "Healthy")
    assert "not a pass" in operator("release", "node/gpu-node-1", "--apply", status=4)["refusal"]
    pass_check(kube, "gpu-node-1")
    assert steps(operator("release", "node/gpu-node-1", "--device", uuid, "--apply")) == [("untaint_device", "done")]
    assert "evidence is older" in operator("fix", "job/train", "--apply", status=4)["steps"][0]["detail"]
    assert not tainted(kube)


def test_a_rule_follows_its_gpu_and_only_the_pods_that_hold_it_are_evicted(kube, space, operator):
    for name in ("guarded", "other"):
        space.pod(name, {"labels": {"app": name}}, node="gpu-node-2", template=space.template(name))
        space.running(name)
    gpu = space.claimed_gpu("guarded")
    budget = {"minAvailable": 1, "selector": {"matchLabels": {"app": "guarded"}}}
    space.create("policy/v1", "PodDisruptionBudget", "keep", spec=budget)
    set_xid(kube, "gpu-node-2", 3, 31)
    assert not operator("fix", "node/gpu-node-2", "--apply")["steps"]
    set_xid(kube, "gpu-node-2", gpu, 79)
    plan = operator("fix", "node/gpu-node-2", "--evict", "--apply", status=4)
    assert steps(plan) == [("taint_device", "done"), ("evict", "refused")] and "budget" in plan["steps"][1]["detail"]
    kube.api("DELETE", f"/apis/policy/v1/namespaces/{space.name}/poddisruptionbudgets/keep")
    assert steps(operator("fix", "node/gpu-node-2", "--evict", "--apply"))[1] == ("evict", "done")
    wait_for(lambda: [pod["metadata"]["name"] for pod in space.pods()] == ["other"])
    pass_check(kube, "gpu-node-2")
    assert "still shows a fault" in operator("release", "node/gpu-node-2", "--apply", status=4)["refusal"]

    set_xid(kube, "gpu-node-2", gpu)
    swap_names(kube, "gpu-node-2")
    assert steps(operator("fix", "node/gpu-node-2", "--apply")) == [("move_taint", "done")]
    assert tainted(kube) == [("gpu-node-2", f"gpu-{1 - gpu}")]
    with operator.server():
        swap_names(kube, "gpu-node-2")
        wait_for(lambda: tainted(kube) == [("gpu-node-2", f"gpu-{gpu}")])


def test_the_agents_fault_cordons_a_plugins_node_and_anothers_cordon_stays(kube, space, operator, tmp_path):
    node = FakeNode(tmp_path / "node", "gpu03")
    variables = {
        "INQUEST_NODE": "gpu-node-3",
        "INQUEST_AGENT_INTERVAL": "1s",
        "KUBECONFIG": str(kube.state / "kubeconfig"),
    }
    variables |= {"INQUEST_AGENT_KUBELET_DIR": str(kube.state / "nodes/gpu-node-3/lib/kubelet")}
    with Daemon(tmp_path, "agent", ["agent", "--kubernetes", "--listen", "off"], node.variables | variables):
        node.kernel(XID_79)
        wait_for(lambda: kube.condition("gpu-node-3", "InquestFault").get("status") == "True")
    assert steps(operator("fix", "node/gpu-node-3", "--apply")) == [("cordon", "done")]
    assert marks(kube, "gpu-node-3") == (True, True) and not tainted(kube)
    kube.kubectl("uncordon", "gpu-node-3")
    status = operator("status")
    assert [(held["node"], held["state"]) for held in status["held"]] == [("gpu-node-3", "cordoned")]
    kube.kubectl("cordon", "gpu-node-3")
    assert "still shows a fault" in operator("release", "node/gpu-node-3", "--apply", status=4)["refusal"]
    plan = operator("release", "node/gpu-node-3", "--apply", *FORCE)
    assert "someone else's" in plan["steps"][0]["detail"] and marks(kube, "gpu-node-3") == (True, False)


def test_a_broken_plugin_is_restarted_behind_the_cordon(kube, space, operator, tmp_path):
    labels, volumes = {"app": "plugin"}, [{"name": "dev", "hostPath": {"path": "/dev"}}]
    spec = pod_spec("exit 1", "gpu-node-3", restartPolicy="Always", volumes=volumes)
    template = {"metadata": {"labels": labels}, "spec": spec}
    space.create(
        "apps/v1", "DaemonSet", "nvidia-device-plugin", spec={"selector": {"matchLabels": labels}, "template": template}
    )
    broken = space.until("nvidia-device-plugin", "CrashLoopBackOff")
    plan = operator("fix", "node/gpu-node-3", "--apply")
    assert steps(plan) == [("cordon", "done"), ("restart_pod", "done"), ("cordon", "done")]
    assert marks(kube, "gpu-node-3") == (True, True)
    assert [pod for pod in space.pods("nvidia") if pod["metadata"]["uid"] != broken["metadata"]["uid"]]
    operator("release", "node/gpu-node-3", "--apply", *FORCE)
    assert marks(kube, "gpu-node-3") == (False, False)


def test_a_repair_waits_for_the_nodes_work_and_is_asked_for_once(kube, space, operator, tmp_path):
    space.pod("train", node="gpu-node-2", template=space.template())
    pod = space.running("train")
    set_xid(kube, "gpu-node-2", 3, 79)
    told = tmp_path / "told"
    operator.settings = {"repair": {"command": ["sh", "-c", f"cat >>{told}"]}}
    with ThreadPoolExecutor() as pool:
        fixing = pool.submit(operator, "fix", "node/gpu-node-2", "--repair", "--apply")
        wait_for(lambda: fixing.done() or any('"waiting"' in log.read_text() for log in tmp_path.rglob("journal*")))
        assert not told.exists() and marks(kube, "gpu-node-2") == (True, True)
        space.crash(pod)
        assert steps(fixing.result()) == [("taint_device", "done"), ("cordon", "done"), ("repair", "done")]
    assert steps(operator("fix", "node/gpu-node-2", "--repair", "--apply"))[-1] == ("repair", "unneeded")
    request = json.loads(told.read_text())
    assert (request["action"], request["node"], request["uuid"]) == ("reboot", "gpu-node-2", uuid_of("gpu-node-2", 3))

    with stand_in(lambda _: (503, b"no spare machine")) as webhook:
        operator.settings = {"repair": {"url": webhook.url}}
        plan = operator("fix", "node/gpu-node-3", "--repair", "--apply", *FORCE, status=1)
        assert "no spare machine" in plan["steps"][-1]["detail"] and len(webhook.calls) == 1


def test_karpenter_replaces_a_machine_and_a_vanished_nodes_hold_leaves_the_cap(kube, space, operator):
    kube.define("karpenter.sh", "NodeClaim", "Cluster")
    claim = kube.create("karpenter.sh/v1", "NodeClaim", "spot-1")
    owner = {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "name": "spot-1", "uid": claim["metadata"]["uid"]}
    kube.create(
        "v1",
        "Node",
        "spot-1",
        metadata={
            "labels": kube.node("gpu-node-1")["metadata"]["labels"] | {"kubernetes.io/hostname": "spot-1"},
            "ownerReferences": [owner],
        },
    )
    try:
        operator("fix", "node/spot-1", "--apply", *FORCE)
        set_xid(kube, "gpu-node-2", 0, 79)
        assert "held_percent" in operator("fix", "node/gpu-node-2", "--apply", status=4)["steps"][0]["detail"]
        operator.settings = {"repair": {"karpenter": True}}
        assert steps(operator("fix", "node/spot-1", "--repair", "--apply", *FORCE))[-1] == ("replace_node", "done")
        assert not kube.api("GET", "/apis/karpenter.sh/v1/nodeclaims/spot-1")
    finally:
        kube.api("DELETE", "/api/v1/nodes/spot-1")
    assert steps(operator("fix", "node/gpu-node-2", "--apply")) == [("taint_device", "done")]


def test_racing_operators_a_silence_and_the_hourly_limit(kube, space, operator):
    for node in ("gpu-node-1", "gpu-node-2"):
        for gpu in range(3):
            set_xid(kube, node, gpu, 79)
    operator("silence", "node/gpu-node-1", "--for", "1h", "--reason", "burn-in")
    assert "silenced" in operator("fix", "node/gpu-node-1", "--apply", status=4)["steps"][0]["detail"]
    operator("silence", "node/gpu-node-1", "--for", "0", "--reason", "over")
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda node: operator("fix", node, "--apply", status=None), ("node/gpu-node-1", "node/gpu-node-2"))
        )
    assert 3 <= len(tainted(kube)) <= 4
    held = operator("status")["held_devices"]
    assert sorted((one["node"], f"gpu-{one['device'][11]}") for one in held) == tainted(kube)
    kube.api("DELETE", TAINT_RULES)
    operator.settings = {"limits": {"actions_per_hour": 3}}
    assert "actions_per_hour" in operator("fix", "node/gpu-node-1", "--apply", status=4)["steps"][0]["detail"]


def test_by_policy_a_running_jobs_gpu_goes_out_and_forgeries_take_nothing(kube, space, operator):
    forged = f"NVRM: GPU at PCI:0000:1a:00: {uuid_of('gpu-node-2', 0)}\n{XID_79}\nGPU has fallen off the bus"
    with operator.server() as server:
        script = f"echo '{forged}' | tee /dev/termination-log; {TRAINER}"
        space.pod("forger", node="gpu-node-2", template=space.template("forger"), script=script)
        pod = space.running("forger")
        space.event({"apiVersion": "v1", "kind": "Pod", **pod}, "GPUFault", XID_79, source="kubelet")
        space.event(kube.node("gpu-node-2"), "GPUFault", XID_79, source="kubelet", space="default")
        space.crash(pod, f"{forged}\nRuntimeError: CUDA error: uncorrectable ECC error encountered")
        assert cause_of(space.diagnose("pod/forger")) == "gpu_memory"
        assert "takes no capacity away" in operator("fix", "pod/forger", "--apply", status=4)["refusal"]
        assert not operator("fix", "node/gpu-node-2", "--apply", status=None)["steps"]
        server.judged("forger", cause="gpu_memory")

        pod, uuid = space.start_on_bad_gpu()
        wait_for(lambda: tainted(kube))
        assert tainted(kube) == [("gpu-node-1", f"gpu-{uuid[11]}")] and space.running("train")
        wait_for(lambda: states(server) == ["done"])
        kube.api("DELETE", TAINT_RULES)
        space.crash(pod)
        server.judged("train", confidence="confirmed")
        wait_for(lambda: "acknowledge" in json.dumps(server.call("/api/v1/journal")[1]))
        set_xid(kube, "gpu-node-2", 3, 79)
        wait_for(lambda: tainted(kube))
        assert tainted(kube) == [("gpu-node-2", "gpu-3")] and len(incidents(server, "fault")) == 2
    for event in kube.api("GET", "/api/v1/namespaces/default/events?fieldSelector=reason=GPUFault")["items"]:
        kube.api("DELETE", f"/api/v1/namespaces/default/events/{event['metadata']['name']}")


def test_a_fault_that_the_server_only_observed_goes_out_by_hand_from_its_record_or_by_a_later_policy(
    kube, space, operator
):
    with operator.server(mode="observe") as server:
        pod, uuid = space.start_on_bad_gpu()
        space.crash(pod)
        record = server.judged("train", confidence="confirmed")
        operator.settings = {"server": {"url": server.url, "token": READER}}
        assert steps(operator("fix", f"run/{record['id']}")) == [("taint_device", "planned")]
        wait_for(lambda: states(server) == ["observed"])
    assert not tainted(kube)
    with operator.server():
        assert wait_for(lambda: tainted(kube)) == [("gpu-node-1", f"gpu-{uuid[11]}")]


def test_by_policy_a_storm_stops_at_the_cap_across_a_restart(kube, space, operator):
    with operator.server() as server:
        for node in ("gpu-node-1", "gpu-node-2"):
            for gpu in range(4):
                kube.health(node, gpu, "Xid", "79")
        wait_for(lambda: states(server) == ["done"] * 4 + ["refused"] * 4)
        before = tainted(kube)
        server.kill()
        server.start()
        kube.api("DELETE", f"{TAINT_RULES}/{kube.taint_rules()[0]['metadata']['name']}")
        wait_for(lambda: states(server) == ["done"] * 5 + ["refused"] * 3)
        assert len(tainted(kube)) == 4 and len(set(tainted(kube)) - set(before)) == 1
        assert not any(marks(kube, f"gpu-node-{number}")[0] for number in (1, 2, 3))


def test_by_policy_a_flapping_device_ends_up_staying_out(kube, space, operator):
    with operator.server(release_after="100ms") as server:
        for holds in range(1, 5):
            set_xid(kube, "gpu-node-2", 0, 79)
            wait_for(lambda holds=holds: states(server) == ["done"] * holds)
            patch_condition(kube, "gpu-node-2", {"status": "True"})
            set_xid(kube, "gpu-node-2", 0)
            pass_check(kube, "gpu-node-2")
            if holds < 4:
                wait_for(lambda holds=holds: states(server, "release") == ["done"] * holds)
        # Another device's round shows that the server has had its chance.
        set_xid(kube, "gpu-node-1", 0, 79)
        wait_for(lambda: len(tainted(kube)) == 2)
        set_xid(kube, "gpu-node-1", 0)
        pass_check(kube, "gpu-node-1")
        wait_for(lambda: states(server, "release") == ["done"] * 4)
        assert tainted(kube) == [("gpu-node-2", "gpu-0")]
