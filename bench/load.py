#!/usr/bin/env python3
"""Load one replica with 1,250 agents, and time the list and a run's page among a million runs.

It needs `ninja -C build simulate_agents`, and the engines that scripts/test installs. Exits 1 if a target is missed.
"""

import argparse
import contextlib
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/testbed"))

from engines import DIRECT, ObjectStore, Postgres, Prometheus, free_ports, running  # noqa: E402

TOKEN = "the-token-of-the-benchmark"
REAL_RUNS = 20
MOST_SECONDS = 0.2
FAILING = "for n in $(seq 200); do echo step $n loss 2.5; done; echo 'KeyError: 7'; exit 1"
LISTS = [
    "",
    "state=failed",
    "user=user-7",
    "cause=gpu_lost",
    "node=node-77",
    "project=none",
    "q=no-such-text",
    "since=2100-01-01T00:00:00Z",
]
# Copies of the first real run's row. Every tenth has failed.
FILLING = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
INSERT INTO runs (id, cluster, scheduler, namespace, kind, name, "user", created, state, ended, revision, final, summary, project, recipe, cause, domain, title)
SELECT 'filler-' || n, cluster, 'slurm', '', 'job', 'job-' || n, 'user-' || n % 500, created, CASE WHEN n % 10 = 0 THEN 'failed' ELSE 'succeeded' END,
  ended, revision, 1, summary, 'project-' || n % 50, 'recipe-' || n % 5000, CASE WHEN n % 1000 = 0 THEN 'gpu_lost' ELSE cause END, domain, title
FROM numbers, (SELECT * FROM runs ORDER BY number LIMIT 1) AS first;
INSERT INTO places SELECT id, 'node-' || number % 1250, 'GPU-' || number % 10000 FROM runs WHERE id LIKE 'filler-%';
"""


class Replica:
    def __init__(self, folder: Path, inquest: str, stores: dict[str, Any], agents: int) -> None:
        self.folder, self.inquest = folder, inquest
        address = f"127.0.0.1:{free_ports(1)[0]}"
        self.url = f"http://{address}"
        tokens = [{"token": f"the-token-of-node-{n}", "scope": "report", "node": f"node-{n}"} for n in range(agents)]
        serve = {
            "listen": address,
            "tokens": [{"token": TOKEN, "scope": "record"}, *tokens],
            "store_megabytes": 100_000,
        }
        (folder / "config.yaml").write_text(json.dumps({"state_dir": str(folder / "state"), "serve": serve, **stores}))
        self.variables = {"PATH": os.environ["PATH"], "SLURM_CONF": "/dev/null"}

    @contextlib.contextmanager
    def serving(self) -> Iterator[int]:
        command = [self.inquest, "serve", "--config", str(self.folder / "config.yaml")]
        with (
            (self.folder / "log").open("w") as log,
            subprocess.Popen(command, env=self.variables, stderr=log) as server,
        ):
            try:
                while "serving at" not in (said := (self.folder / "log").read_text()):
                    if server.poll() is not None:
                        raise RuntimeError(said)
                    time.sleep(0.1)
                yield server.pid
            except OSError:
                print((self.folder / "log").read_text(), file=sys.stderr)
                raise
            finally:
                server.terminate()

    def call(self, path: str, token: str = TOKEN, body: bytes | None = None) -> bytes:
        request = urllib.request.Request(
            self.url + path, body, {"Authorization": f"Bearer {token}"}, method="PUT" if body else "GET"
        )
        answer: bytes = DIRECT.open(request, timeout=60).read()
        return answer

    def report_as(self, node: str) -> None:
        now = datetime.now(timezone.utc).isoformat()
        look = {
            "schema": "inquest.evidence/v1",
            "time": now,
            "files": [{"source": "snapshot.json", "text": json.dumps({"fill": "x" * 20_000})}],
        }
        body = json.dumps({"schema": "inquest.node_report/v1", "look": look, "state": {"time": now}})
        self.call(f"/api/v1/nodes/{node}/reports/{time.time_ns()}", f"the-token-of-{node}", body.encode())

    def record(self) -> str:
        variables = {
            "INQUEST_STATE_DIR": str(self.folder / "user"),
            "INQUEST_SERVER_URL": self.url,
            "INQUEST_SERVER_TOKEN": TOKEN,
        }
        done = subprocess.run(
            [self.inquest, "run", "--", "sh", "-c", FAILING],
            env=self.variables | variables,
            capture_output=True,
            text=True,
        )
        run: str = re.findall(r"recorded as run/(\S+)", done.stderr)[0]
        self.call(f"/api/v1/runs/{run}/report")
        return run


def cpu_seconds(pid: int, with_children: bool = False) -> float:
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:15]))
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split() if with_children else []
    return ticks / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(child)) for child in children)


def holds_agents(replica: Replica, agents: int, rounds: int, engines: dict[str, int]) -> bool:
    """The first round makes the parts and runs, and is not counted."""
    command = [
        str(Path(replica.inquest).with_name("simulate_agents")),
        replica.url,
        str(replica.folder / "agents"),
        str(agents),
        str(rounds + 1),
    ]
    with replica.serving() as pid, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as simulator:
        assert simulator.stdout
        print(f"  the first round: {simulator.stdout.readline().strip()} (taken, seconds)")
        pids = {"the server": pid, **engines}
        start, before = time.monotonic(), {name: cpu_seconds(one, with_children=True) for name, one in pids.items()}
        while simulator.poll() is None:
            replica.report_as(f"node-{random.randrange(agents)}")
            time.sleep(1)
        seconds = time.monotonic() - start
        cores = {name: (cpu_seconds(one, with_children=True) - before[name]) / seconds for name, one in pids.items()}
        megabytes = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024
        taken = sum(int(line.split()[0]) for line in simulator.stdout)
    sent = sum(path.stat().st_size for path in (replica.folder / "agents").rglob("*") if path.is_file())
    print(
        f"  {taken:,} of {agents * rounds:,} reports taken in {seconds:.0f} s; {sent / agents / (rounds + 1):.0f} bytes each; the server's peak {megabytes} MB"
    )
    print("  cores: " + ", ".join(f"{name} {share:.2f}" for name, share in cores.items()), flush=True)
    return taken == agents * rounds and seconds < 10.5 * rounds + 2 and cores["the server"] < 1 and megabytes < 1024


def slowest_percent(replica: Replica, choose: Callable[[], list[str]]) -> float:
    times = []
    for _ in range(400):
        start = time.perf_counter()
        for path in choose():
            replica.call(f"/api/v1/{path}")
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) * 99 // 100 - 1]


def answers_in_time(replica: Replica, count: int, fill: Callable[[str], object]) -> bool:
    def measure() -> list[float]:
        return [
            slowest_percent(replica, lambda: [f"runs?limit=50&{random.choice(LISTS)}"]),
            slowest_percent(replica, page),
        ]

    def page() -> list[str]:
        run = random.choice(runs)
        return [*(f"runs/{run}/{view}" for view in ("details", "report", "series", "logs")), f"incidents?run={run}"]

    with replica.serving():
        runs = [replica.record() for _ in range(REAL_RUNS)]
        few = measure()
    fill(FILLING.format(count=count))
    with replica.serving():
        runs += [replica.record() for _ in range(REAL_RUNS)]
        many = measure()
    for what, before, after in zip(("the list", "a run's page"), few, many, strict=True):
        print(
            f"  {what}, 99th percentile: {after * 1000:.0f} ms among {count:,} runs, {after / before:.1f} times that among {REAL_RUNS}"
        )
    return max(many) < MOST_SECONDS


def fill_records(folder: Path, postgres: Postgres | None, statements: str) -> None:
    if postgres:
        postgres.sql(f"SET search_path = inquest; {statements}")
        postgres.sql("VACUUM ANALYZE")
        size = int(postgres.sql("SELECT pg_database_size(current_database())"))
    else:
        with contextlib.closing(sqlite3.connect(path := folder / "state/server/records.db")) as records:
            records.executescript(statements)
        size = path.stat().st_size
    print(f"  the records take {size / 1e9:.1f} GB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquest", default=str(ROOT / "build/inquest"))
    parser.add_argument("--agents", type=int, default=1250)
    parser.add_argument("--rounds", type=int, default=72, help="of 10 s; recordings move to S3 after 60")
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--only", choices=("agents", "runs"))
    parser.add_argument("--embedded", action="store_true", help="in place of PostgreSQL, S3 and Prometheus")
    options = parser.parse_args()
    results = []
    for part in [options.only] if options.only else ["agents", "runs"]:
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            kinds = {} if options.embedded else {"postgres": Postgres, "s3": ObjectStore, "series": Prometheus}
            engines: dict[str, Any] = {name: stack.enter_context(running(kind)) for name, kind in kinds.items()}
            replica = Replica(
                folder, options.inquest, {name: engine.settings for name, engine in engines.items()}, options.agents
            )
            print(f"{part}, on {', '.join(engines) or 'the embedded stores'}:")
            if part == "agents":
                results.append(
                    holds_agents(
                        replica,
                        options.agents,
                        options.rounds,
                        {name: engine.process.pid for name, engine in engines.items()},
                    )
                )
            else:
                results.append(
                    answers_in_time(replica, options.runs, partial(fill_records, folder, engines.get("postgres")))
                )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
