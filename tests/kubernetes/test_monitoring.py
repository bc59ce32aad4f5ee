"""--prometheus, against a real one that scrapes a stand-in for dcgm-exporter, and --loki against a stand-in."""

import base64
import json
import time

import pytest
from fake_node import XID_79
from kube_cluster import cause_of, steps_of, uuid_of
from program import gaps_of
from recorded import artifacts_of
from served import scraping_prometheus, stand_in


def test_prometheus_gives_a_new_xid_on_the_runs_gpu_and_never_an_old_one(kube, space, tmp_path):
    pods = {}
    for name in ("old", "new"):
        space.pod(name, gpus=1)
        pods[name] = space.until(name, '"Healthy"')
    held = {
        name: next(gpu for gpu in range(4) if uuid_of("gpu-node-3", gpu) in json.dumps(pod))
        for name, pod in pods.items()
    }
    xids = {"old": 48, "new": 0}

    def scrape(_):
        lines = []
        for name, gpu in held.items():
            labels = f'gpu="{gpu}",UUID="{uuid_of("gpu-node-3", gpu)}",Hostname="gpu-node-3",namespace="{space.name}",pod="{name}"'
            for metric, value in {
                "XID_ERRORS": xids[name],
                "ECC_DBE_VOL_TOTAL": 0,
                "FB_USED": 79872,
                "FB_FREE": 2048,
            }.items():
                lines.append(f"DCGM_FI_DEV_{metric}{{{labels}}} {value}\n")
        return 200, "".join(lines).encode(), {"Content-Type": "text/plain; version=0.0.4"}

    with scraping_prometheus(tmp_path, scrape) as prometheus:
        prometheus.wait_for("DCGM_FI_DEV_FB_USED")
        xids["new"] = 79
        prometheus.wait_for("DCGM_FI_DEV_XID_ERRORS==79")
        reports = {
            name: space.crash(pod)
            and space.diagnose(f"pod/{name}", "--prometheus", prometheus.url, "--bundle", tmp_path / name)
            for name, pod in pods.items()
        }
    history = [series for series in artifacts_of(tmp_path / "new")["usage.json"]["series"] if "device" in series]
    assert [(series["device"], series["points"][-1][2]) for series in history] == [
        (uuid_of("gpu-node-3", held["new"]), pytest.approx(79872 << 20))
    ]
    verdict = reports["new"]["verdict"]
    assert (verdict["cause"], verdict["confidence"], verdict["device"]["uuid"]) == (
        "gpu_lost",
        "confirmed",
        uuid_of("gpu-node-3", held["new"]),
    )
    assert (cause_of(reports["old"]), steps_of(reports["old"])["monitoring"]) == ("device_error", "clear")
    assert "GPU memory peaked at 78.0 of 80.0 GiB" in str(reports["old"]["timeline"])
    away = space.diagnose("pod/new", "--prometheus", prometheus.url.replace("//", "//user:secret@"))
    assert cause_of(away) == "device_error" and "secret" not in gaps_of(away)["The GPUs' series"]


def test_loki_gives_a_deleted_pods_log_and_the_kernels_with_each_kind_of_credentials(space):
    space.job("train", node="gpu-node-1", template=space.template(count=4))
    pod = space.crash(space.running("train"))
    space.delete(pod)
    now = time.time_ns() - 10**9
    steps = [(now - (7000 - step) * 1000, f"step {step} loss 2.0") for step in range(7000)]
    streams = {
        f'{{namespace="{space.name}", pod="{pod["metadata"]["name"]}"}}': [
            *steps,
            (now, json.dumps({"stream": "stderr", "log": "RuntimeError: CUDA error: unspecified launch failure\n"})),
        ],
        '{job=~".*(kernel|journal|syslog).*", node="gpu-node-1"}': [(now, XID_79)],
    }

    def answer(call):
        if call.headers["X-Scope-OrgID"] != "research":
            return 401, b"no org id\n"
        lines = [
            [str(at), line]
            for at, line in streams[call.query["query"]]
            if int(call.query["start"]) <= at < int(call.query["end"])
        ]
        return 200, {
            "data": {
                "resultType": "streams",
                "result": [{"stream": {}, "values": lines[::-1][: int(call.query["limit"])]}],
            }
        }

    with stand_in(answer) as loki:
        for variables, header in (
            ({"INQUEST_LOKI_TOKEN": "abc"}, "Bearer abc"),
            ({"INQUEST_LOKI_TOKEN_COMMAND": "echo def"}, "Bearer def"),
            (
                {"INQUEST_LOKI_USERNAME": "ml", "INQUEST_LOKI_PASSWORD": "p:w"},
                "Basic " + base64.b64encode(b"ml:p:w").decode(),
            ),
        ):
            report = space.diagnose("job/train", "--loki", loki.url, INQUEST_LOKI_TENANT="research", **variables)
            assert (cause_of(report), report["verdict"]["device"]["uuid"]) == ("gpu_lost", uuid_of("gpu-node-1", 1))
            assert (report["run"]["last_step"], report["timeline"][0]["line"]) == (6999, 7000)
            assert loki.calls[-1].headers["Authorization"] == header
        assert (
            gaps_of(space.diagnose("job/train", "--loki", loki.url))["Loki's kernel lines"]
            == "Loki answered 401: no org id"
        )
