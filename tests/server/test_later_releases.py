"""`diagnose` against a stand-in for the API server, for what the test bed cannot do: the fields of Kubernetes 1.35 to
1.37, which are written here by hand from the API's source, and throttling, paging and expiry on demand."""

import json
import time

import pytest
from kube_cluster import cause_of
from program import gaps_of, refusal
from stand_in_api import FAILED_AT, Api, ask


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
def test_each_releases_fields(tmp_path, api, cause):
    report = ask(tmp_path, api)
    assert cause_of(report) == cause
    assert [(place["node"], place["devices"][0]["uuid"]) for place in report["allocation"]] == [
        ("ip-10-0-0-1.ec2.internal", "GPU-1")
    ]
    assert f"v1.{api.minor}.0" in report["steps"][0]["detail"] and api.group in report["steps"][0]["detail"]


def test_an_empty_field_of_health_is_explained_by_the_release(tmp_path):
    for minor, why in (
        (33, "1.33 does not report the health of DRA devices"),
        (35, "only with the ResourceHealthStatus gate"),
    ):
        api = Api(minor)
        api.claim["status"]["allocation"]["devices"]["results"][0]["driver"] = "tpu.google.com"
        report = ask(tmp_path, api)
        assert report["device_health"] == "unknown" and why in gaps_of(report)["The health of the run's devices"]


def test_df_in_a_pod_is_read_when_its_whole_answer_comes_at_once(tmp_path):
    api = Api(35)
    api.pod["status"] = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    api.pod["spec"]["volumes"] = [{"name": "v", "persistentVolumeClaim": {"claimName": "ckpt"}}]
    api.pod["spec"]["containers"][0]["volumeMounts"] = [{"name": "v", "mountPath": "/ckpt"}]
    payloads = (b"\x01/dev/sdb 1000 900 100 90% /ckpt\n", b'\x03{"status":"Success"}')
    frames = b"".join(bytes([0x82, len(payload)]) + payload for payload in payloads) + b"\x88\x02\x03\xe8"
    api.obstacles = [("/exec", (101, frames))]
    assert ask(tmp_path, api)["advisories"][0]["text"] == "The volume ckpt is 90% full"


def test_throttling_and_an_expired_page_are_outlasted_and_a_silent_server_is_not(tmp_path):
    api = Api(35, health={"health": "Unhealthy"})
    throttled = (429, b"Too many requests, please try again later.\n", {"Retry-After": "1"})
    api.obstacles = [("pods/train", throttled), ("continue=", (410, {"reason": "Expired"})), ("/log", throttled)]
    started = time.monotonic()
    report = ask(tmp_path, api)
    assert (report["verdict"]["device"]["uuid"], report["verdict"]["confidence"], api.obstacles) == (
        "GPU-1",
        "confirmed",
        [],
    )
    assert time.monotonic() - started > 2

    api.obstacles = [("pods/train", (429, b"Too many requests", {"Retry-After": "0"}))] * 10
    assert "HTTP 429: Too many requests" in ask(tmp_path, api, refusal, "diagnose")
    api.obstacles = [("/api", (200, b"<html>Please log in</html>"))]
    assert "is it Kubernetes?" in ask(tmp_path, api, refusal, "diagnose")
    api.answer = lambda _: time.sleep(2) or (200, {})
    assert "no answer in time" in ask(tmp_path, api, refusal, "diagnose", INQUEST_KUBERNETES_TIMEOUT="300ms")


@pytest.mark.parametrize("answers", [[b""], [b"unable to retrieve container logs for containerd://1"] * 2])
def test_a_daemon_that_restarts_while_its_log_is_read_is_still_explained(tmp_path, answers):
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
        "spec": {"nodeName": node, "containers": [{"name": "driver"}], "volumes": [{"hostPath": {"path": "/"}}]},
        "status": {"phase": "Running", "containerStatuses": [status]},
    }
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    api.lists = {"nodes": [{"metadata": {"name": node}, "status": ready}]}
    logs = [*answers, f"{FAILED_AT} Could not resolve Linux kernel version\n".encode()]

    def answer(call):
        if call.route.endswith("daemonset-x/log"):
            return 200, logs.pop(0)
        if call.route == "/api/v1/pods" and node in call.query.get("fieldSelector", ""):
            return 200, {"items": [daemon]}
        return plain(call)

    api.answer = answer
    assert "Could not resolve Linux kernel version" in json.dumps(ask(tmp_path, api))
