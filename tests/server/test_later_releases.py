"""`diagnose` against a stand-in for the API server, for what the test bed cannot do: the fields of Kubernetes 1.35 to
1.37, which are written here by hand from the API's source, and throttling, paging and expiry on demand."""

import json
import time

import pytest
from kube_cluster import LAUNCH_FAILURE, cause_of
from program import diagnose, gaps_of, refusal
from served import stand_in

FAILED_AT = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60))
CDI = "k8s.gpu.nvidia.com/claim=c1-gpu-1"


class Api:
    def __init__(self, minor, version="v1", health=None, taints=(), extended=False):
        self.minor, self.group, self.obstacles = minor, f"resource.k8s.io/{version}", []
        status = {
            "name": "trainer",
            "state": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": FAILED_AT}},
        }
        metadata = {"name": "train", "namespace": "default", "uid": "u1", "resourceVersion": "100"}
        spec = {
            "nodeName": "ip-10-0-0-1.ec2.internal",
            "containers": [{"name": "trainer", "resources": {"claims": [{"name": "gpu"}]}}],
        }
        statuses = {"resourceClaimStatuses": [{"name": "gpu", "resourceClaimName": "train-gpu-x"}]}
        if extended:
            spec["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": "1"}}
            statuses = {"extendedResourceClaimStatus": {"resourceClaimName": "train-gpu-x"}}
        else:
            spec["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
        self.pod = {
            "metadata": metadata,
            "spec": spec,
            "status": {"phase": "Failed", "containerStatuses": [status], **statuses},
        }
        alive = {"name": "trainer", "state": {"running": {}}}
        if health:
            alive["allocatedResourcesStatus"] = [{"name": "claim:gpu", "resources": [{"resourceID": CDI, **health}]}]
        self.past_pod = {
            **self.pod,
            "metadata": metadata | {"resourceVersion": "90"},
            "status": {"phase": "Running", "containerStatuses": [alive], **statuses},
        }
        result = {"request": "gpu/large", "driver": "gpu.nvidia.com", "pool": "p", "device": "gpu-1", "shareID": "s"}
        allocation = {
            "reservedFor": [{"resource": "pods", "uid": "u1"}],
            "allocation": {"devices": {"results": [result]}},
        }
        self.claim = {"metadata": {"name": "train-gpu-x", "namespace": "default", "uid": "c1"}, "status": allocation}
        devices = [
            {
                "attributes": {"uuid": {"string": f"GPU-{n}"}, "numaNodes": {"ints": [0, 1]}},
                "taints": taints if n else [],
            }
            for n in range(2)
        ]
        devices = [
            {"name": f"gpu-{n}", **({"basic": one} if version == "v1beta1" else one)} for n, one in enumerate(devices)
        ]
        pool = {"name": "p", "generation": 1, "resourceSliceCount": 1}
        self.slice = {
            "metadata": {"name": "s"},
            "spec": {"driver": "gpu.nvidia.com", "nodeName": spec["nodeName"], "pool": pool, "devices": devices},
        }

    def answer(self, call):
        def resources(*names):
            return {
                "resources": [
                    {"name": kind.lower() + "s", "kind": kind, "namespaced": kind != "ResourceSlice"} for kind in names
                ]
            }

        if self.obstacles and self.obstacles[0][0] in call.path:
            return self.obstacles.pop(0)[1]
        is_past = call.query.get("resourceVersionMatch") == "Exact"
        page = (
            {"items": [self.slice]} if call.query.get("continue") else {"items": [], "metadata": {"continue": "next"}}
        )
        return 200, {
            "/version": {"gitVersion": f"v1.{self.minor}.0-eks-1"},
            "/api": {"versions": ["v1"]},
            "/apis": {"groups": [{"name": "resource.k8s.io", "versions": [{"version": self.group.split("/")[1]}]}]},
            "/api/v1": resources("Pod"),
            f"/apis/{self.group}": resources("ResourceClaim", "ResourceSlice"),
            "/api/v1/namespaces/default/pods/train": self.pod,
            "/api/v1/namespaces/default/pods/train/log": f"{FAILED_AT} {LAUNCH_FAILURE}\n".encode(),
            "/api/v1/namespaces/default/pods": {
                "items": [self.past_pod] if is_past and int(call.query["resourceVersion"]) >= 90 else []
            },
            f"/apis/{self.group}/namespaces/default/resourceclaims": {"items": [self.claim] if is_past else []},
            f"/apis/{self.group}/resourceslices": page,
        }.get(call.route, {"items": []})


@pytest.fixture
def ask(tmp_path):
    def run_against(api, command=diagnose, *first, **variables):
        with stand_in(api.answer) as service:
            config = {
                "current-context": "c",
                "clusters": [{"name": "c", "cluster": {"server": service.url}}],
                "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            }
            (tmp_path / "config").write_text(json.dumps(config))
            return command(*first, "pod/train", env={"KUBECONFIG": str(tmp_path / "config"), **variables})

    return run_against


@pytest.mark.parametrize(
    ("api", "cause"),
    [
        (Api(32, "v1beta1", taints=[{"key": "gpu.nvidia.com/gpu-lost", "effect": "NoSchedule"}]), "gpu_lost"),
        (Api(35, health={"health": "Unhealthy"}), "gpu_unhealthy"),
        (Api(35, taints=[{"key": "gpu.nvidia.com/unmonitored", "effect": "None"}]), "device_error"),
        (Api(36, health={"health": "Unhealthy", "message": "Xid 48: double-bit ECC error"}), "gpu_memory"),
        (Api(36, health={"health": "Unhealthy", "message": "Xid 31"}), "kernel_fault"),
        (Api(36, health={"health": "Unknown", "message": "health check timed out"}), "device_error"),
        (Api(37, taints=[{"key": "example.com/x", "effect": "SomeLaterEffect"}]), "device_error"),
        (
            Api(
                37, taints=[{"key": "gpu.nvidia.com/xid", "value": "79", "effect": "NoExecute", "timeAdded": FAILED_AT}]
            ),
            "gpu_lost",
        ),
        (Api(37, health={"health": "Unhealthy"}, extended=True), "gpu_unhealthy"),
    ],
)
def test_each_releases_fields(ask, api, cause):
    report = ask(api)
    assert cause_of(report) == cause
    assert [(place["node"], place["devices"][0]["uuid"]) for place in report["allocation"]] == [
        ("ip-10-0-0-1.ec2.internal", "GPU-1")
    ]
    assert f"v1.{api.minor}.0" in report["steps"][0]["detail"] and api.group in report["steps"][0]["detail"]


def test_an_empty_field_of_health_is_explained_by_the_release(ask):
    for minor, why in (
        (33, "1.33 does not report the health of DRA devices"),
        (35, "only with the ResourceHealthStatus gate"),
    ):
        api = Api(minor)
        api.claim["status"]["allocation"]["devices"]["results"][0]["driver"] = "tpu.google.com"
        report = ask(api)
        assert report["device_health"] == "unknown" and why in gaps_of(report)["The health of the run's devices"]


def test_df_in_a_pod_is_read_when_its_whole_answer_comes_at_once(ask):
    api = Api(35)
    api.pod["status"] = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    api.pod["spec"]["volumes"] = [{"name": "v", "persistentVolumeClaim": {"claimName": "ckpt"}}]
    api.pod["spec"]["containers"][0]["volumeMounts"] = [{"name": "v", "mountPath": "/ckpt"}]
    payloads = (b"\x01/dev/sdb 1000 900 100 90% /ckpt\n", b'\x03{"status":"Success"}')
    frames = b"".join(bytes([0x82, len(payload)]) + payload for payload in payloads) + b"\x88\x02\x03\xe8"
    api.obstacles = [("/exec", (101, frames))]
    assert ask(api)["advisories"][0]["text"] == "The volume ckpt is 90% full"


def test_throttling_and_an_expired_page_are_outlasted_and_a_silent_server_is_not(ask):
    api = Api(35, health={"health": "Unhealthy"})
    throttled = (429, b"Too many requests, please try again later.\n", {"Retry-After": "1"})
    api.obstacles = [("pods/train", throttled), ("continue=", (410, {"reason": "Expired"})), ("/log", throttled)]
    started = time.monotonic()
    report = ask(api)
    assert (report["verdict"]["device"]["uuid"], report["verdict"]["confidence"], api.obstacles) == (
        "GPU-1",
        "confirmed",
        [],
    )
    assert time.monotonic() - started > 2

    api.obstacles = [("pods/train", (429, b"Too many requests", {"Retry-After": "0"}))] * 10
    assert "HTTP 429: Too many requests" in ask(api, refusal, "diagnose")
    api.obstacles = [("/api", (200, b"<html>Please log in</html>"))]
    assert "is it Kubernetes?" in ask(api, refusal, "diagnose")
    api.answer = lambda _: time.sleep(2) or (200, {})
    assert "no answer in time" in ask(api, refusal, "diagnose", INQUEST_KUBERNETES_TIMEOUT="300ms")


@pytest.mark.parametrize("answers", [[b""], [b"unable to retrieve container logs for containerd://1"] * 2])
def test_a_daemon_that_restarts_while_its_log_is_read_is_still_explained(ask, answers):
    api = Api(35)
    plain, node = api.answer, api.pod["spec"]["nodeName"]
    crashed = {"waiting": {"reason": "CrashLoopBackOff"}}
    status = {"name": "driver", "state": crashed, "lastState": {"terminated": {"exitCode": 1, "finishedAt": FAILED_AT}}}
    daemon = {
        "metadata": {
            "name": "nvidia-driver-daemonset-x",
            "namespace": "gpu-operator",
            "labels": {"app": "nvidia-driver-daemonset"},
            "ownerReferences": [{"kind": "DaemonSet", "name": "nvidia-driver-daemonset", "controller": True}],
        },
        "spec": {"nodeName": node, "containers": [{"name": "driver"}]},
        "status": {"phase": "Running", "containerStatuses": [status]},
    }
    logs = [*answers, f"{FAILED_AT} Could not resolve Linux kernel version\n".encode()]

    def answer(call):
        if call.route.endswith("daemonset-x/log"):
            return 200, logs.pop(0)
        if call.route == "/api/v1/pods" and node in call.query.get("fieldSelector", ""):
            return 200, {"items": [daemon]}
        if call.route == f"/api/v1/nodes/{node}":
            return 200, {"metadata": {"name": node}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
        return plain(call)

    api.answer = answer
    assert "Could not resolve Linux kernel version" in json.dumps(ask(api))
