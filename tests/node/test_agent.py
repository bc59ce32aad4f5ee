"""`inquest agent` and the history that it keeps."""

import contextlib
import json
import os
import resource
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from datetime import datetime, timezone
from pathlib import Path

import pytest
from fake_node import XID_79, XID_119, require, wait_for
from program import BINARY, ENVIRONMENT

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url):
    with DIRECT.open(url, timeout=10) as reply:
        return reply.read().decode()


@contextlib.contextmanager
def agent_of(node, **variables):
    env = {**ENVIRONMENT, **node.variables, "INQUEST_AGENT_INTERVAL": "300ms", **variables}
    with subprocess.Popen(
        [BINARY, "agent", "--listen", "127.0.0.1:0"], env=env, stderr=subprocess.PIPE, text=True
    ) as agent:
        try:
            agent.url = agent.stderr.readline().split()[-1]
            wait_for(lambda: "inquest_last_poll" in get(agent.url))
            yield agent
        finally:
            if agent.poll() is None:
                agent.terminate()
                assert agent.wait(30) == 0


def episodes_of(node):
    return [(one["rule"], one["count"]) for one in node.json("history")["episodes"] if one["rule"] != "kernel.boot"]


def test_prometheus_scrapes_health_and_usage(node, tmp_path):
    prometheus = shutil.which("prometheus", path=str(Path(os.environ.get("INQUEST_TEST_PYTHON", "/usr/bin/x")).parent))
    require(prometheus, "Prometheus is not installed")
    node.driver({"1.utilization": 93, "2.temperature_error": 3})
    node.kernel(XID_79)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def query(expression):
        with contextlib.suppress(urllib.error.URLError):
            series = json.loads(get(f"http://{address}/api/v1/query?query={expression}"))["data"]["result"]
            return {one["metric"].get("pci"): float(one["value"][1]) for one in series}

    with agent_of(node) as agent:
        scrape = {"job_name": "a", "scrape_interval": "1s", "static_configs": [{"targets": [agent.url.split("/")[2]]}]}
        (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))
        with subprocess.Popen(
            [prometheus, f"--web.listen-address={address}"], cwd=tmp_path, stderr=subprocess.DEVNULL
        ) as server:
            try:
                assert list(wait_for(lambda: query("inquest_gpu_healthy")).values()).count(0) == 1
                assert query("inquest_gpu_utilization_ratio")["0000:2a:00.0"] == 0.93
                assert "0000:3a:00.0" not in query("inquest_gpu_temperature_celsius")
                assert query("inquest_kernel_events_total") == {"0000:2a:00.0": 1}
            finally:
                server.terminate()
        assert "libnvidia-ml" not in Path(f"/proc/{agent.pid}/maps").read_text()
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get(agent.url + "/other")


def test_a_storm_is_one_episode_and_a_restart_counts_nothing_twice(node):
    with agent_of(node) as agent:
        node.kernel(*[XID_119] * 5000)
        wait_for(lambda: episodes_of(node) == [("xid.119", 5000)])
        assert b"another inquest holds it" in node.run("agent").stderr
        agent.kill()
        agent.wait()
    with (node.state / "nodes/gpu01/history.jsonl").open("a") as history:
        history.write('{"schema": "inquest.history/v1", "kind": "epi')
    node.kernel(XID_119)
    node.sequence += 40
    node.kernel(XID_79)
    with agent_of(node) as agent:
        assert "inquest_kernel_records_lost_total 40\n" in get(agent.url)
    assert episodes_of(node) == [("xid.119", 5001), ("xid.79", 1)]
    assert [gap["count"] for gap in node.json("history")["gaps"]] == [40]


def test_each_job_on_a_gpu_is_seen_with_an_early_535_driver(node):
    for pid in (500, 501):
        node.write(f"proc/{pid}/cgroup", f"0::/system.slice/slurmstepd.scope/job_{pid}/step_0/user/task_0\n")
    node.driver({"1.pid": 500, "1.second_pid": 501}, early_535=1)
    with agent_of(node):
        assert wait_for(lambda: node.json("history")["state"])["devices"][1]["jobs"] == ["500", "501"]


def test_what_was_known_has_an_answer_after_a_reboot(node):
    def gpu_at(*arguments):
        gpu = node.json("history", *arguments)["state"]["devices"][1]
        return gpu["status"], gpu["jobs"]

    node.write("proc/500/cgroup", "0::/system.slice/slurmstepd.scope/job_4182/step_0/user/task_0\n")
    with agent_of(node):
        node.driver({"1.pid": 500, "1.remap_pending": 1})
        wait_for(lambda: gpu_at() == ("fault", ["4182"]))
    then = datetime.now(timezone.utc).isoformat()
    time.sleep(0.01)
    node.boot()
    with agent_of(node):
        wait_for(lambda: gpu_at() == ("pass", []))
    assert gpu_at("--at", then) == ("fault", ["4182"])
    assert b"job 4182" in node.run("history", "--at", then).stdout
    assert node.json("history", "--at", "2h")["state"] is None
    assert node.run("history", "--at", "teatime").returncode == 2


def test_a_full_disk_loses_nothing(node):
    history = node.state / "nodes/gpu01/history.jsonl"
    with agent_of(node, INQUEST_AGENT_INTERVAL="1h") as agent:
        wait_for(lambda: history.exists() and '"state"' in history.read_text())
        resource.prlimit(agent.pid, resource.RLIMIT_FSIZE, (history.stat().st_size + 20, resource.RLIM_INFINITY))
        node.kernel(XID_79)
        wait_for(lambda: "inquest_history_write_errors_total 0" not in get(agent.url))
        resource.prlimit(agent.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        wait_for(lambda: episodes_of(node) == [("xid.79", 1)])
    assert all(json.loads(line)["schema"] == "inquest.history/v1" for line in history.read_text().splitlines())


@contextlib.contextmanager
def agent_on_a_full_disk(node, interval):
    """The disk has room again when the agent stops."""
    history = node.state / "nodes/gpu01/history.jsonl"
    with agent_of(node, INQUEST_AGENT_INTERVAL=interval) as agent:
        wait_for(lambda: history.exists() and '"state"' in history.read_text())
        # The limit also binds the files in memory that hold the checks' output, so it must be high.
        with history.open("a") as file:
            file.write(json.dumps({"kind": "filler", "text": "x" * 100_000}) + "\n")
        resource.prlimit(agent.pid, resource.RLIMIT_FSIZE, (history.stat().st_size, resource.RLIM_INFINITY))
        yield agent
        resource.prlimit(agent.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def test_episodes_that_are_held_on_a_full_disk(node):
    with agent_on_a_full_disk(node, "1h") as agent:
        node.kernel(*[f"NVRM: Xid (PCI:{domain:04x}:01:00): 13, an error" for domain in range(2005)], XID_79)
        wait_for(lambda: 'rule="xid.79"' in get(agent.url))
    assert episodes_of(node) == [("xid.13", 1)] * 1999 + [("xid.79", 1)]


def test_states_that_are_held_on_a_full_disk(node):
    with agent_on_a_full_disk(node, "10ms") as agent:
        for job in range(1000, 1105):
            node.write(f"proc/{job}/cgroup", f"0::/system.slice/slurmstepd.scope/job_{job}/step_0/user/task_0\n")
            node.driver({"1.pid": job})
            wait_for(lambda job=job: f'job_id="{job}"' in get(agent.url))
    records = map(json.loads, (node.state / "nodes/gpu01/history.jsonl").read_text().splitlines())
    jobs = [job for record in records if record["kind"] == "state" for job in record["devices"][1]["jobs"]]
    assert jobs == [str(job) for job in range(1005, 1105)]


def test_the_history_is_bounded(node):
    with agent_of(node, INQUEST_AGENT_HISTORY_MEGABYTES="1", INQUEST_AGENT_INTERVAL="1h"):
        for bus in range(20):
            node.kernel(*[f"NVRM: Xid (PCI:{bus:04x}:{n:02x}:00): 13, {'x' * 400}" for n in range(100)])
        wait_for(lambda: "0013:63:00.0" in json.dumps(node.json("history")))
    files = list((node.state / "nodes/gpu01").glob("history.jsonl*"))
    assert (node.state / "nodes/gpu01/history.jsonl.1") in files
    assert sum(path.stat().st_size for path in files) <= 1 << 20
