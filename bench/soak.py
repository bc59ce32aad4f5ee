#!/usr/bin/env python3
"""Run the agent and the server under churn, and see that their memory, descriptors and threads stay flat.

The cluster is the test bed's. Jobs come, fail and go; the node's kernel and driver report faults; wrapped commands send
recordings; clients read every run and hang up halfway. The last third of the run is held against the middle one, since the
first fills the caches. Needs root, and the stand-in for NVML that scripts/test builds. Exits 1 if anything grows.
"""

import argparse
import contextlib
import json
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cluster import run_in_cluster
from scan import HERE

from kubernetes import Api

NODE = "gpu-node-1"
SERVER, AGENT = ("127.0.0.1", 9876), ("127.0.0.1", 9877)
TOKEN, NODE_TOKEN = "the-token-of-the-soak", "the-token-of-the-node"
JOBS = "/apis/batch/v1/namespaces/default/jobs"
JOBS_AT_ONCE = 4
ENDINGS = ("echo 'KeyError: 7'; exit 1", "echo 'RuntimeError: CUDA error: unspecified launch failure'; exit 1", "true")
# For each measure, the growth that passes for noise: a share, and a number.
ALLOWED = {"kB": (0.1, 0), "descriptors": (0.0, 2), "threads": (0.0, 2)}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Churn:
    def __init__(self, inquest: str, folder: Path) -> None:
        self.inquest, self.folder, self.api = inquest, folder, Api(folder / "cluster/pki")
        self.done = Counter[str]()
        self.booted = int(time.time()) - 1000
        for name, text in {"proc/stat": f"btime {self.booted}\n", "dev/kmsg": ""}.items():
            (folder / "root" / name).parent.mkdir(parents=True)
            (folder / "root" / name).write_text(text)
        self.disturb_node(0)

    def replace_job(self, number: int) -> None:
        script = f"for n in $(seq 20); do echo step $n loss 2.5; sleep 0.1; done; {ENDINGS[number % len(ENDINGS)]}"
        container = {"name": "trainer", "image": "localhost/busybox:1", "command": ["sh", "-c", script]}
        pod = {"restartPolicy": "Never", "containers": [container | {"resources": {"limits": {"nvidia.com/gpu": 1}}}]}
        spec = {"backoffLimit": 0, "template": {"spec": pod | {"terminationGracePeriodSeconds": 1}}}
        if number >= JOBS_AT_ONCE:
            self.api.text("DELETE", f"{JOBS}/train-{number - JOBS_AT_ONCE}?propagationPolicy=Background")
        self.api.text("POST", JOBS, {"metadata": {"name": f"train-{number}"}, "spec": spec})
        self.done["jobs"] += 1

    def disturb_node(self, number: int) -> None:
        """No two kernel lines are the same, so that folding cannot hide a table that grows."""
        (self.folder / "nvml.new").write_text(f"count {3 if number % 40 == 39 else 4}\nserial 1\n")
        (self.folder / "nvml.new").replace(self.folder / "nvml")
        micros = int((time.time() - self.booted) * 1e6)
        with (self.folder / "root/dev/kmsg").open("a") as log:
            for xid in (13, 31, 43, 94) * 10:
                line = self.done["kernel lines"]
                log.write(f"4,{line},{micros},-;NVRM: Xid (PCI:0000:{number % 4 + 1}a:00): {xid}, pid={line}, Ch 1\n")
                self.done["kernel lines"] += 1

    def record_command(self, number: int) -> None:
        variables = {"INQUEST_STATE_DIR": str(self.folder / "user"), "INQUEST_SERVER_TOKEN": TOKEN}
        command = [self.inquest, "run", "-q", f"--server=http://{SERVER[0]}:{SERVER[1]}", f"--name=run-{number}", "--"]
        script = f"seq -f 'step %g loss 2.5' 500; {ENDINGS[number % len(ENDINGS)]}"
        subprocess.run([*command, "sh", "-c", script], env=os.environ | variables, capture_output=True, timeout=60)
        self.done["recordings"] += 1

    def get(self, address: tuple[str, int], path: str) -> bytes:
        request = urllib.request.Request(f"http://{address[0]}:{address[1]}{path}")
        request.add_header("Authorization", f"Bearer {TOKEN}")
        try:
            with DIRECT.open(request, timeout=60) as reply:
                body: bytes = reply.read()
        except urllib.error.HTTPError as error:
            # A run can be too new for a view, or pruned since the list.
            if error.code >= 500:
                raise
            body = b""
        self.done["answers" if body else "refusals"] += 1
        return body

    def read_pages(self) -> None:
        for run in json.loads(self.get(SERVER, "/api/v1/runs?limit=4"))["runs"]:
            for view in ("report", "details", "series", "logs", "bundle"):
                self.get(SERVER, f"/api/v1/runs/{run['id']}/{view}")
        for path in (
            "/",
            "/metrics",
            f"/api/v1/nodes/{NODE}",
            "/api/v1/fleet",
            "/api/v1/incidents",
            "/api/v1/suspects",
        ):
            self.get(SERVER, path)
        self.get(AGENT, "/metrics")
        for address in (SERVER, AGENT):
            for sent in (b"", b"GET /metr", b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"):
                with socket.create_connection(address, timeout=10) as connection:
                    connection.sendall(sent)
                self.done["hang-ups"] += 1


@contextlib.contextmanager
def daemon(folder: Path, command: list[str], settings: object, **variables: str) -> Iterator[int]:
    name = command[1]
    (folder / f"{name}.yaml").write_text(json.dumps(settings))
    variables |= {"INQUEST_STATE_DIR": str(folder / name), "INQUEST_CONFIG": str(folder / f"{name}.yaml")}
    log = folder / f"{name}.log"
    with log.open("w") as said, subprocess.Popen(command, env=os.environ | variables, stderr=said) as process:
        try:
            while not re.search("serving at|watching ", log.read_text()):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            yield process.pid
        finally:
            process.terminate()


def measures_of(pid: int) -> dict[str, int]:
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return {
        "kB": int(status["RssAnon"]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(status["Threads"]),
    }


def is_flat(name: str, samples: list[dict[str, int]]) -> bool:
    third, flat = len(samples) // 3, True
    for measure, (share, number) in ALLOWED.items():
        first, middle, last = (
            statistics.median(one[measure] for one in samples[n * third :][:third]) for n in range(3)
        )
        print(
            f"  {name}, median {measure} by thirds: {first:.0f}, {middle:.0f}, {last:.0f} ({last / middle:.2f} times)"
        )
        flat &= last <= middle * (1 + share) + number
    return flat


def soak(inquest: str, folder: Path, minutes: float) -> bool:
    churn, files = Churn(inquest, folder), folder / "cluster/nodes" / NODE
    tokens = [{"token": TOKEN, "scope": "record"}, {"token": NODE_TOKEN, "scope": "report", "node": NODE}]
    # The fleet's pages take memory for each attempt that is kept, so retention must have its turn.
    kept = {"keep": "2m", "keep_attempts": "2m"}
    serve = {"schedulers": ["kubernetes"], "tokens": tokens, "settle": "10s", "interval": "10s", **kept}
    agent = {"kubelet_dir": str(files / "lib/kubelet"), "pod_logs_dir": str(files / "log/pods"), "interval": "2s"}
    of_node = {"agent": agent, "server": {"url": f"http://{SERVER[0]}:{SERVER[1]}", "token": NODE_TOKEN}}
    driver = {"LD_LIBRARY_PATH": str(Path(inquest).with_name("fake_nvml")), "FAKE_NVML_STATE": str(folder / "nvml")}
    follow = [inquest, "agent", "--kubernetes", f"--node={NODE}", f"--root={folder}/root"]
    samples: dict[str, list[dict[str, int]]] = {"server": [], "agent": []}
    with (
        daemon(folder, [inquest, "serve"], {"serve": serve, "policy": {"mode": "propose"}}) as server_pid,
        daemon(folder, follow, of_node, **driver) as agent_pid,
    ):
        end = time.monotonic() + minutes * 60
        while time.monotonic() < end:
            number = churn.done["jobs"]
            churn.replace_job(number)
            churn.disturb_node(number)
            churn.record_command(number)
            churn.read_pages()
            time.sleep(2)
            samples["server"].append(measures_of(server_pid))
            samples["agent"].append(measures_of(agent_pid))
    print(f"{minutes:g} minutes: " + ", ".join(f"{count:,} {what}" for what, count in churn.done.items()))
    return all([is_flat(name, taken) for name, taken in samples.items()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquest", default=str(HERE.parent / "build/inquest"))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        return 0 if soak(arguments.inquest, arguments.inside, arguments.minutes) else 1
    return run_in_cluster({"NODES": "plugin", "GPUS": "4"})


if __name__ == "__main__":
    sys.exit(main())
