"""A real Slurm cluster of three nodes with stand-in GPUs, and inquest as its three hooks."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from fake_node import FAKE_NVML, FakeNode, require, wait_for
from program import BINARY, ROOT, VALIDATOR


class Bed:
    """Slurm and its nodes, with no inquest."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.chmod(0o755)
        self.home = self.folder / "bed/home"
        self.spool = self.folder / "spool"
        self.nodes = {name: FakeNode(self.folder / name, name) for name in ("gpu01", "gpu02", "gpu03")}

    def script(self, name, text):
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)

    def bed(self, *arguments, check=True, under=(), **variables):
        env = {"PATH": os.environ["PATH"], "SLURM_TB_DIR": str(self.folder / "bed"), **variables}
        command = [*under, ROOT / "tests/testbed/slurm.sh", *map(str, arguments)]
        cwd = self.home if self.home.exists() else "/"
        done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=240)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def root(self, *command):
        return self.bed("exec", *command).stdout.strip()

    def user(self, *command):
        return self.bed("user", *command).stdout.strip()

    def reason(self, node):
        found = re.search(r"Reason=(.*) \[", self.root("scontrol", "show", "node", node))
        return found[1] if found else ""

    def drained(self):
        return set(self.root("sinfo", "--noheader", "--Node", "--states=drain", "--format=%N").split())

    def wait_for_checks(self, count):
        """Until every node has begun so many health checks more."""
        for _ in range(count):
            files = [node.state / f"nodes/{name}/check.json" for name, node in self.nodes.items()]
            before = {path: path.exists() and path.stat().st_mtime_ns for path in files}
            wait_for(lambda seen=before: all(path.exists() and path.stat().st_mtime_ns != seen[path] for path in seen))

    def submit(self, script, *options):
        return self.user("sbatch", "--parsable", "--gres=gpu:2", *options, "--wrap", script)

    def state_of(self, job):
        return self.root("sacct", "--allocations", "--noheader", "--parsable2", "--format=State", f"--jobs={job}")

    def wait_for_end(self, job):
        wait_for(lambda: job not in self.root("squeue", "--noheader", "--format=%F").split())
        wait_for(lambda: not re.search("^$|RUNNING|PENDING", self.state_of(job)))
        return job

    def share(self, job, name, node="*"):
        """Waits for a file that the epilog saves for the job's owner."""
        return wait_for(lambda: next(self.spool.glob(f"4242/testbed-{job}/{node}.*/{name}"), None))


class Cluster(Bed):
    def __init__(self, folder):
        super().__init__(folder)
        self.program = shutil.copy(BINARY, self.folder / "inquest")
        shutil.copytree(FAKE_NVML, self.folder / "lib")
        self.variables = [
            f"LD_LIBRARY_PATH={self.folder}/lib",
            f"FAKE_NVML_STATE={self.folder}/{{host}}/nvml",
            f"INQUEST_CONFIG={self.folder}/config.yaml",
            "KUBECONFIG=/absent",
            # LeakSanitizer traces the process, which a step's may not be.
            "ASAN_OPTIONS=detect_leaks=0",
        ]
        state = f"INQUEST_STATE_DIR={self.folder}/$SLURMD_NODENAME/state"
        self.script("hook", f"exec /usr/bin/env {' '.join(self.variables)} {state} {self.program}")
        self.script("on-boot", f"cd {self.folder}/$1 && if [ -e nvml.booted ]; then mv nvml.booted nvml; fi")
        self.script("dcgmi", f'cd {self.folder}/$(hostname); echo "$* $CUDA_VISIBLE_DEVICES" >>diag.calls; cat diag')
        self.script("notify", f"cat >>{self.folder}/notices")
        self.configure()

    def configure(self, **hook):
        settings = {
            "spool_dir": str(self.spool),
            "path": [str(self.folder)],
            "notify": ["notify"],
            "hook": hook,
            "check": {"timeout": "2s", "grades": {"dcgm": "off"}, "infiniband_ports": ["mlx5_0"]},
            "nodes": [{"hosts": name, "root": str(node.root)} for name, node in self.nodes.items()],
        }
        (self.folder / "config.new").write_text(json.dumps(settings))
        (self.folder / "config.new").replace(self.folder / "config.yaml")

    def start(self):
        hooks = {f"SLURM_TB_{name}": str(self.folder / "hook") for name in ("HEALTHCHECK", "PROLOG", "EPILOG")}
        self.bed("up", SLURM_TB_HEALTH_INTERVAL="2", SLURM_TB_ON_BOOT=str(self.folder / "on-boot"), **hooks)

    def reset(self):
        self.configure()
        self.root("scancel", "--user=user")
        wait_for(lambda: not self.root("squeue", "--noheader"))
        for node in self.nodes.values():
            node.boot()
            node.port("mlx5_0")
        self.wait_for_checks(1)
        for node in self.nodes:
            if self.reason(node):
                self.root("scontrol", "update", f"nodename={node}", "state=resume")
        wait_for(lambda: self.root("sinfo", "--noheader", "--format=%T") == "idle")
        self.wait_for_checks(2)
        for name in ("memory.json", "journal.jsonl", "deep.json", "silences.json", "diag.calls", "notices"):
            for path in self.folder.rglob(name):
                path.unlink()

    def inquest(self, *arguments, by=("exec",)):
        """`by` is ("exec",) for root on the head node, ("user",), or ("on", NODE)."""
        state = self.folder / by[1] / "state" if by[0] == "on" else self.folder / "ctl"
        own = [] if by[0] == "user" else [f"INQUEST_STATE_DIR={state}"]
        return self.bed(*by, "env", *self.variables, *own, self.program, *arguments, check=False)

    def json(self, *arguments, **options):
        done = self.inquest(*arguments, "--format", "json", **options)
        assert done.stdout, done.stderr
        return {**json.loads(done.stdout), "exit": done.returncode}

    def diagnose(self, *arguments):
        report = self.json("diagnose", *arguments, by=("user",))
        assert report.pop("exit") == 0
        VALIDATOR.validate(report)
        return report

    def notices(self):
        path = self.folder / "notices"
        lines = path.read_text().splitlines() if path.exists() else []
        return sorted((notice["event"], notice["node"]) for notice in map(json.loads, lines))


@contextlib.contextmanager
def running(kind):
    require(os.geteuid() == 0, "the Slurm test bed needs root")
    require(shutil.which("slurmctld", path="/usr/sbin"), "Slurm is missing; run tests/testbed/slurm.sh install")
    # Not under pytest's own folder, which the cluster's plain user cannot enter.
    with tempfile.TemporaryDirectory(prefix="inquest-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        cluster = kind(folder)
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.bed("down")
