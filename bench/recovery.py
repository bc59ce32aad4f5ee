#!/usr/bin/env python3
"""Time `inquest serve`, told to act, from a GPU's fault to its exclusion and from the job's failure to its resubmission.

The cluster is the test bed's, with real kubelets and stand-in GPUs. Each time stands beside the time that Kubernetes itself
took to show the same event. Needs root. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from cluster import run_in_cluster
from scan import HERE

from kubernetes import SPACE, Api, Json

MOST_SECONDS_TO_EXCLUDE = 5.0
PATIENCE_SECONDS, POLL_SECONDS = 120, 0.05
NODES, GPUS = 3, 4
JOBS = "/apis/batch/v1/namespaces/default/jobs"
DRA = "/apis/resource.k8s.io/v1/namespaces/default"
RULES = "/apis/resource.k8s.io/v1alpha3/devicetaintrules"
# It trains until a file of its pod's name appears.
TRAINER = """trap 'exit 143' TERM
step=0
until [ -e "/crashes/$HOSTNAME" ]; do step=$((step + 1)); echo "step $step loss 2.31"; sleep 0.05; done
echo "RuntimeError: CUDA error: unspecified launch failure"; exit 1"""
SETTINGS = {
    "serve": {"schedulers": ["kubernetes"]},
    "policy": {"mode": "act", "retry": True},
    # Every fault stays excluded, so that each meets a device of its own.
    "limits": {"held_percent": 100},
}
EXCLUDED = "  to its DeviceTaintRule"


def seconds_until_each(conditions: dict[str, Callable[[], object]]) -> dict[str, float]:
    start, seconds = time.perf_counter(), dict[str, float]()
    while waiting := [name for name in conditions if name not in seconds]:
        if time.perf_counter() - start > PATIENCE_SECONDS:
            raise TimeoutError(f"no end {waiting[0].strip()} after {PATIENCE_SECONDS} s")
        seconds |= {name: time.perf_counter() - start for name in waiting if conditions[name]()}
        time.sleep(POLL_SECONDS)
    return {name: seconds[name] for name in conditions}


class Trial:
    """One Job that loses its GPU."""

    def __init__(self, api: Api, folder: Path, name: str) -> None:
        self.api, self.folder, self.name = api, folder, name

    def items(self, path: str) -> list[Json]:
        listed: list[Json] = json.loads(self.api.text("GET", path))["items"]
        return listed

    def pod_showing(self, text: str, of_copy: bool = False) -> Json | None:
        pods = (pod for pod in self.items(f"{SPACE}/pods") if text in json.dumps(pod["status"]))
        return next((pod for pod in pods if (pod["metadata"]["labels"]["job-name"] != self.name) == of_copy), None)

    def submit(self) -> Json:
        container = {"name": "trainer", "image": "localhost/busybox:1", "command": ["sh", "-c", TRAINER]}
        mounts = {
            "resources": {"claims": [{"name": "gpu"}]},
            "volumeMounts": [{"name": "crashes", "mountPath": "/crashes"}],
        }
        spec = {
            "restartPolicy": "Never",
            "containers": [container | mounts],
            "resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}],
            "volumes": [{"name": "crashes", "hostPath": {"path": str(self.folder / "crashes")}}],
        }
        job = {"metadata": {"name": self.name}, "spec": {"backoffLimit": 0, "template": {"spec": spec}}}
        self.api.text("POST", JOBS, job)
        seconds_until_each(
            {"to the job's start": lambda: self.pod_showing('"Healthy"') and self.pod_showing('"running"')}
        )
        return self.items(f"{SPACE}/pods")[0]

    def break_its_gpu(self) -> dict[str, float]:
        (claim,) = self.items(f"{DRA}/resourceclaims")
        (held,) = claim["status"]["allocation"]["devices"]["results"]
        selector = {key: held[key] for key in ("driver", "pool", "device")}
        node = self.folder / "cluster/nodes" / held["pool"]
        (node / "health.new").write_text("Unhealthy\n")
        (node / "health.new").replace(node / "gpus" / held["device"])
        return seconds_until_each(
            {
                "  to the pod's status (Kubernetes alone)": lambda: self.pod_showing('"Unhealthy"'),
                EXCLUDED: lambda: any(rule["spec"]["deviceSelector"] == selector for rule in self.items(RULES)),
            }
        )

    def crash(self, pod: Json) -> dict[str, float]:
        def has_failed() -> bool:
            job = json.loads(self.api.text("GET", f"{JOBS}/{self.name}"))
            return any(condition["type"] == "Failed" for condition in job["status"].get("conditions", []))

        def is_resubmitted() -> bool:
            return any(job["metadata"]["name"] != self.name and not job["spec"]["suspend"] for job in self.items(JOBS))

        (self.folder / "crashes" / pod["metadata"]["name"]).touch()
        return seconds_until_each(
            {
                "  to the Job's Failed condition (Kubernetes alone)": has_failed,
                "  to the start of its copy": is_resubmitted,
                "  to the copy's running container": lambda: self.pod_showing('"running"', of_copy=True),
            }
        )

    def clear(self) -> None:
        self.api.text("DELETE", f"{JOBS}?propagationPolicy=Background")
        paths = (JOBS, f"{SPACE}/pods", f"{DRA}/resourceclaims")
        seconds_until_each({"to the job's removal": lambda: not any(self.items(path) for path in paths)})


def print_times(title: str, trials: list[dict[str, float]]) -> None:
    print(f"{title}, over {len(trials)} faults")
    for name in trials[0]:
        seconds = [trial[name] for trial in trials]
        print(f"{name}: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s")


def measure_recoveries(inquest: str, folder: Path, faults: int) -> bool:
    api = Api(folder / "cluster/pki")
    # With this label the test bed names a claim so that a 1.34 kubelet reports its health.
    claim = {
        "metadata": {"labels": {"testbed/name-after-pod-claim": "true"}},
        "spec": {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com"}}]}},
    }
    api.text("POST", f"{DRA}/resourceclaimtemplates", {"metadata": {"name": "gpu"}, "spec": claim})
    (folder / "crashes").mkdir()
    (folder / "server.yaml").write_text(json.dumps(SETTINGS))
    command = [inquest, "serve", "--listen", "127.0.0.1:0", "--config", str(folder / "server.yaml")]
    exclusions, resubmissions = [], []
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, env=os.environ | {"INQUEST_STATE_DIR": str(folder / "state")}, stderr=log) as server,
    ):
        try:
            for number in range(faults):
                trial = Trial(api, folder, f"train{number}")
                pod = trial.submit()
                exclusions.append(trial.break_its_gpu())
                resubmissions.append(trial.crash(pod))
                trial.clear()
        except TimeoutError as error:
            print(f"{error}. The server said:\n{(folder / 'server.log').read_text()}")
            return False
        finally:
            server.terminate()
    print_times("From a GPU's fault", exclusions)
    print_times("From the program's crash", resubmissions)
    return max(trial[EXCLUDED] for trial in exclusions) <= MOST_SECONDS_TO_EXCLUDE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquest", default=str(HERE.parent / "build/inquest"))
    parser.add_argument("--faults", type=int, default=10, choices=range(1, NODES * GPUS))
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        return 0 if measure_recoveries(arguments.inquest, arguments.inside, arguments.faults) else 1
    return run_in_cluster({"NODES": " ".join(["dra"] * NODES), "GPUS": str(GPUS)})


if __name__ == "__main__":
    sys.exit(main())
