"""Has the program write one of each thing that it stores."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import urllib.request
from datetime import datetime, timezone

from fake_node import XID_79, FakeNode, wait_for
from program import BINARY, ENVIRONMENT, ROOT, run
from seeded_incidents import seed_incident
from served import READER, Server

NODE = "gpu01"
RUN = "released"
OPERATOR, AGENT, USER = "the-token-of-an-operator", "the-token-of-an-agent", "the-token-of-a-user"
TOKENS = [
    {"token": READER},
    {"token": OPERATOR, "scope": "act", "name": "operator"},
    {"token": AGENT, "scope": "report", "node": NODE},
    {"token": USER, "scope": "record", "user": "ann"},
]
# The longest time that a setting takes: retention and silences must not end what a test reads years later.
TEN_YEARS = "3653d"
TRAINING = (
    'for n in 1 2 3 4 5 6 7 8; do echo "[rank$((n % 2))]: step $n loss 2.$((9 - n))"; sleep 0.1; done;'
    " echo '[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'; exit 1"
)


def server_in(folder):
    times = {"keep": TEN_YEARS, "keep_attempts": TEN_YEARS, "settle": "1s"}
    return Server(folder, tokens=TOKENS, serve=times, INQUEST_NODE="head")


def write_specimens(folder, scratch):
    """Gives the metrics that the agent and the server showed meanwhile."""
    folder.mkdir(parents=True)
    done = run("diagnose", ".", "--bundle", folder / "bundle.tar.gz", cwd=ROOT / "examples/gpu-fell-off-the-bus")
    assert done.returncode == 0, done.stderr
    shutil.copytree(ROOT / "examples/site-rules", folder / "rules")
    node = FakeNode(scratch / "node", NODE, gpus=2)
    with server_in(scratch) as server:
        record_run(scratch / "user", node, server)
        record_attempt(node, server)
        metrics = follow_fault(node, server)
        decide_on_incidents(server)
        metrics += server.call("/metrics")[1].decode()
    with contextlib.closing(sqlite3.connect(server.state / "server/records.db")) as store:
        store.execute("VACUUM")
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    # Caches would hide a recording that can no longer be read, and the hook's log is no format.
    skipped = shutil.ignore_patterns("*.lock", "row.json", "attempts.json", "hook.log", "spool")
    for name, state in {"user": scratch / "user", "node": node.state, "server": server.state}.items():
        shutil.copytree(state, folder / name, ignore=skipped)
    (folder / "written").write_text(datetime.now(timezone.utc).isoformat() + "\n")
    return metrics


def record_run(state, node, server):
    flags = ["--project", "llm", "--name", "baseline", "--param", "batch_size=64", "--interval", "100ms"]
    variables = {**node.variables, **server.client(USER), "INQUEST_STATE_DIR": str(state), "INQUEST_RUN_ID": RUN}
    assert run("run", *flags, "--", "sh", "-c", TRAINING, env=variables, cwd="/").returncode == 1
    server.judged(RUN, cause="gpu_oom")
    wait_for(lambda: server.call(f"/api/v1/runs/{RUN}/report")[1]["verdict"]["final"])


def record_attempt(node, server):
    """The server counts no attempt that a user sent, but one that is recorded in its own folder."""
    variables = {**node.variables, "INQUEST_STATE_DIR": str(server.state), "INQUEST_RUN_ID": "own"}
    assert run("run", "--no-resources", "--", "sh", "-c", "echo 'KeyError: 7'; exit 1", env=variables, cwd="/").stdout
    server.judged("own", cause="exception")
    wait_for(lambda: server.call("/api/v1/suspects")[1]["attempts"])
    # The store has the path of such a run, which is this machine's. Its attempt outlasts it.
    shutil.rmtree(server.state / "runs/own")
    wait_for(lambda: not server.runs(name="own"))


def follow_fault(node, server):
    """An agent sees a GPU with a job fail, and lose kernel records. The hook drains its node."""
    node.write("proc/500/cgroup", "0::/system.slice/slurmstepd.scope/job_4182/step_0/user/task_0\n")
    node.driver({"1.pid": 500})
    variables = {**ENVIRONMENT, **node.variables, **server.client(AGENT), "INQUEST_AGENT_INTERVAL": "300ms"}
    command = [BINARY, "agent", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as agent:
        try:
            url = next(line for line in agent.stderr if "/metrics" in line).split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def metrics_with(text):
                with direct.open(url, timeout=60) as reply:
                    metrics = reply.read().decode()
                return text in metrics and metrics

            wait_for(lambda: metrics_with("inquest_last_poll"))
            node.sequence += 3
            node.kernel(XID_79)
            metrics = wait_for(lambda: metrics_with("inquest_node_healthy 0"))
            wait_for(lambda: "fault" in json.dumps(server.call(f"/api/v1/nodes/{NODE}")[1]))
        finally:
            agent.terminate()
    assert node.run("hook").returncode == 0
    assert node.run("fix", f"node/{NODE}", "--apply").returncode == 0
    silence = ["--check", "infiniband", "--for", TEN_YEARS, "--reason", "no cable"]
    assert node.run("silence", f"node/{NODE}", *silence).returncode == 0
    return metrics


def decide_on_incidents(server):
    """Only a scheduler's runs get incidents, so one is seeded. The server writes it anew as it is rejected."""
    seed_incident(server.state, "train", run=RUN)
    for path in "incidents/train/reject", "policy/pause":
        assert server.call(f"/api/v1/{path}", OPERATOR, "POST")[0] == 200
