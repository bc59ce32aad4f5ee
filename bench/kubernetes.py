#!/usr/bin/env python3
"""Time `inquest diagnose` on a 512-pod job against kubectl, and load `inquest serve` with 5,000 pods.

The API server and etcd are the test bed's. The pods are objects with no containers, and a stand-in for the kubelet
serves their logs through the API server. Needs root. Exits 1 if a target is missed.
"""

import argparse
import http.client
import http.server
import json
import os
import re
import ssl
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cluster import run_in_cluster
from scan import HERE, measure

LEAST_SPEEDUP = 5.0
MOST_LISTS = 10
MOST_MEGABYTES = 300
NODE_ADDRESS = ("203.0.113.2", 10350)
SPACE = "/api/v1/namespaces/default"
JOB_PODS, FOLLOWED_PODS, FAILURES = 512, 5000, 500
Json = dict[str, Any]


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Kubelet(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    steps = "".join(f"{now()} step {step} loss 2.0741 grad_norm 0.4 tps 6400\n" for step in range(1000)).encode()
    failed: set[str] = set()

    def do_GET(self) -> None:
        error = f"{now()} torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n".encode()
        log = self.steps + (error if self.path.split("/")[3] in self.failed else b"")
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(log), log))

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


class Api:
    def __init__(self, pki: Path) -> None:
        self.tls = ssl.create_default_context(cafile=pki / "ca.crt")
        self.tls.load_cert_chain(pki / "admin.crt", pki / "admin.key")
        self.own = threading.local()

    def text(self, method: str, path: str, body: Json | None = None) -> str:
        if not hasattr(self.own, "connection"):
            self.own.connection = http.client.HTTPSConnection("127.0.0.1", 6443, context=self.tls, timeout=120)
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self.own.connection.request(method, path, body and json.dumps(body), {"Content-Type": kind})
        reply = self.own.connection.getresponse()
        answer: str = reply.read().decode()
        assert reply.status < 300, answer
        return answer

    def lists(self) -> int:
        return sum(
            map(
                int,
                re.findall(r'^apiserver_request_total\{.*verb="LIST".*\} (\d+)', self.text("GET", "/metrics"), re.M),
            )
        )

    def set_state(self, pod: str, has_failed: bool) -> None:
        if has_failed:
            Kubelet.failed.add(pod)
        ended = {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": now()}}
        container = {
            "name": "trainer",
            "image": "trainer",
            "ready": not has_failed,
            "state": ended if has_failed else {"running": {}},
        }
        status = {"phase": "Failed" if has_failed else "Running", "startTime": now(), "containerStatuses": [container]}
        self.text("PATCH", f"{SPACE}/pods/{pod}/status", {"status": status})

    def add_job(self, name: str, pods: int) -> None:
        variables = [{"name": f"NCCL_SETTING_{number}", "value": "x" * 40} for number in range(30)]
        container = {
            "name": "trainer",
            "image": "trainer",
            "env": variables,
            "resources": {"limits": {"nvidia.com/gpu": 8}},
        }
        spec = {"restartPolicy": "Never", "containers": [container]}
        job = json.loads(
            self.text(
                "POST",
                "/apis/batch/v1/namespaces/default/jobs",
                {"metadata": {"name": name}, "spec": {"template": {"spec": spec}}},
            )
        )
        owner = {
            "apiVersion": "batch/v1",
            "kind": "Job",
            "name": name,
            "uid": job["metadata"]["uid"],
            "controller": True,
        }
        for number in range(pods):
            metadata = {
                "name": f"{name}-{number}",
                "labels": job["spec"]["template"]["metadata"]["labels"],
                "ownerReferences": [owner],
            }
            self.text("POST", f"{SPACE}/pods", {"metadata": metadata, "spec": spec | {"nodeName": "stand-in"}})
            self.set_state(f"{name}-{number}", has_failed=False)


def start_kubelet(api: Api, pki: Path) -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pki / "gpu-node-1.crt", pki / "gpu-node-1.key")
    http.server.ThreadingHTTPServer.request_queue_size = 128
    kubelet = http.server.ThreadingHTTPServer(NODE_ADDRESS, Kubelet)
    kubelet.socket = tls.wrap_socket(kubelet.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=kubelet.serve_forever, daemon=True).start()
    status = {
        "addresses": [{"type": "InternalIP", "address": NODE_ADDRESS[0]}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": NODE_ADDRESS[1]}},
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    api.text("POST", "/api/v1/nodes", {"metadata": {"name": "stand-in"}, "status": status})


def compare_with_kubectl(api: Api, inquest: str) -> bool:
    api.add_job("large", JOB_PODS)
    # A pod that was made in the second of a failure would pass for its replacement.
    time.sleep(2)
    api.set_state("large-300", has_failed=True)
    objects = "kubectl get -o json job/large node/stand-in; kubectl get -o json events; kubectl get -o json pods -l job-name=large"
    ways = {
        "inquest": [inquest, "diagnose", "job/large", "--format", "json"],
        "kubectl logs -l": ["sh", "-c", f"{objects}; kubectl logs -l job-name=large --prefix --timestamps --tail=2000"],
        "kubectl logs, 32 at once": [
            "sh",
            "-c",
            f"{objects}; kubectl get pods -l job-name=large -o name | xargs -P32 -n1 kubectl logs --timestamps --tail=2000",
        ],
    }
    before = api.lists()
    found = measure(ways["inquest"])
    lists = api.lists() - before
    report = json.loads(found.output)
    is_right = (report["verdict"]["cause"], report["verdict"]["pod"], len(report["allocation"])) == (
        "gpu_oom",
        "large-300",
        JOB_PODS,
    )
    ours = statistics.median(measure(ways["inquest"]).seconds for _ in range(3))
    seconds = {name: measure(command).seconds for name, command in ways.items() if name != "inquest"}
    print(f"{JOB_PODS} pods: {ours:.2f} s, {found.megabytes:.0f} MB, {lists} lists, {'right' if is_right else 'WRONG'}")
    for name, theirs in seconds.items():
        print(f"  {name}: {theirs:.2f} s, {theirs / ours:.1f} times as long")
    return is_right and lists <= MOST_LISTS and min(seconds.values()) / ours >= LEAST_SPEEDUP


def seconds_until(condition: Callable[[], bool]) -> float:
    start = time.perf_counter()
    while not condition() and time.perf_counter() - start < 300:
        time.sleep(1)
    return time.perf_counter() - start


def load_server(api: Api, inquest: str, folder: Path) -> bool:
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda job: api.add_job(f"job{job}", -(-(FOLLOWED_PODS - JOB_PODS) // FAILURES)), range(FAILURES))
        )
    env = os.environ | {"INQUEST_STATE_DIR": str(folder / "state"), "INQUEST_SERVE_SCHEDULERS": "kubernetes"}
    with subprocess.Popen(
        [inquest, "serve", "--listen", "127.0.0.1:0"], env=env, stderr=subprocess.PIPE, text=True
    ) as server:
        assert server.stderr
        url = server.stderr.readline().split()[-1]

        def runs() -> list[Json]:
            listed: list[Json] = json.loads(
                measure([inquest, "runs", "--server", url, "--limit=1000", "--format=json"]).output
            )["runs"]
            return [run for run in listed if run["name"] != "large"]

        def recorded() -> int:
            return len([run for run in runs() if run["verdict"] and run["verdict"]["cause"] == "gpu_oom"])

        try:
            synced = seconds_until(lambda: [run["state"] for run in runs()].count("running") == FAILURES)
            start = time.perf_counter()
            with ThreadPoolExecutor(32) as pool:
                list(pool.map(lambda job: api.set_state(f"job{job}-3", has_failed=True), range(FAILURES)))
            burst = time.perf_counter() - start
            judged = seconds_until(lambda: recorded() == FAILURES)
            count = recorded()
            peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]) / 1000
        finally:
            server.terminate()
    listing = measure(["kubectl", "get", "pods", "-o", "json"])
    pods = len(json.loads(listing.output)["items"])
    print(
        f"{pods} pods followed after {synced:.0f} s; peak {peak:.0f} MB, {peak / listing.megabytes:.2f} of kubectl's to list them"
    )
    print(f"  {count} of {FAILURES} failures, made in {burst:.1f} s, had the right verdict {judged:.0f} s later")
    return count == FAILURES and peak <= MOST_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquest", default=str(HERE.parent / "build/inquest"))
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        pki = arguments.inside / "cluster/pki"
        api = Api(pki)
        start_kubelet(api, pki)
        met = [compare_with_kubectl(api, arguments.inquest), load_server(api, arguments.inquest, arguments.inside)]
        return 0 if all(met) else 1
    # The controllers would remove pods that no kubelet runs.
    return run_in_cluster({"NODES": "dra"}, without=("controller-manager", "scheduler", "gpu-node-1-kubelet"))


if __name__ == "__main__":
    sys.exit(main())
