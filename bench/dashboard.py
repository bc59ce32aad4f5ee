#!/usr/bin/env python3
"""The run page of 512 GPUs over 7 days, and a search of its 1 GB log. It needs the build and the web tools of scripts/test.

The baselines, in the same run, are the page of a one-second run, and `grep -ciF` over the same files.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ABSENT = "Xid 79 has fallen"


def median_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(3))


def measure(url: str, token: str, state: Path) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path: str) -> bytes:
        request = urllib.request.Request(f"{url}api/v1/{path}", headers={"Authorization": f"Bearer {token}"})
        return bytes(opener.open(request, timeout=120).read())

    def drawn(run: str) -> float:
        command = ["node", "bench/draw_page.mjs", f"{url}runs/{run}?token={token}"]
        done = subprocess.run(command, cwd=ROOT / "web", capture_output=True, check=True)
        return float(json.loads(done.stdout)["milliseconds"])

    while not all(run["verdict"] for run in json.loads(get("runs"))["runs"]):
        time.sleep(0.5)
    logs = [str(path) for path in state.glob("runs/sample-large/*/output-*.log")]
    series = sum(path.stat().st_size for path in state.glob("runs/sample-large/*/series.*"))
    print(f"stored: {sum(map(os.path.getsize, logs)) / 1e6:.0f} MB of output, {series / 1e6:.0f} MB of series")
    print(f"its series: {1000 * median_seconds(lambda: get('runs/sample-large/series')):.0f} ms")
    large, small = drawn("sample-large"), drawn("small")
    print(f"page: {large:.0f} ms, {large / small:.1f} times the {small:.0f} ms of a one-second run")
    search = median_seconds(lambda: get(f"runs/sample-large/logs?q={ABSENT.replace(' ', '+')}"))
    grep = median_seconds(lambda: subprocess.run(["grep", "-ciF", ABSENT, *logs], capture_output=True))
    print(f"search with no match: {search:.2f} s, {search / grep:.2f} of grep's {grep:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    build = parser.parse_args().build
    subprocess.run(["ninja", "-C", build, "--quiet", "make_large_run"], check=True)
    with tempfile.TemporaryDirectory() as state:
        variables = {"INQUEST_STATE_DIR": state, "SLURM_CONF": "/dev/null", "INQUEST_RUN_ID": "small"}
        subprocess.run([build / "inquest", "run", "--quiet", "/bin/sleep", "1"], env=variables, check=True)
        subprocess.run([build / "make_large_run", state], check=True)
        command = [str(build / "inquest"), "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                address = re.search(r"(http\S+)\?token=(\w+)", server.stderr.readline())
                assert address
                measure(address[1], address[2], Path(state))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
