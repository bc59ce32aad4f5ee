"""`inquest serve`, `inquest run` and `--watch` on a real Slurm."""

import json
import os
import re
import subprocess

import pytest
from fake_node import XID_79, wait_for
from program import ROOT
from recorded import artifacts_of

LAUNCH_FAILURE = "echo 'RuntimeError: CUDA error: unspecified launch failure' >&2; exit 1"


def in_background(cluster, log, *arguments, by=("exec",)):
    """It is ended through its own process id, since the test bed's wrapper passes no signal on."""
    wrapper = ["sh", "-c", 'echo "pid $$" >&2; exec "$@"', "-", "env", *cluster.variables, *map(str, arguments)]
    env = {"PATH": os.environ["PATH"], "SLURM_TB_DIR": str(cluster.folder / "bed")}
    with log.open("w") as errors:
        program = subprocess.Popen(
            [ROOT / "tests/testbed/slurm.sh", *by, *wrapper],
            env=env,
            cwd=cluster.home,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
    pid = wait_for(lambda: re.search(r"pid (\d+)", log.read_text()))[1]
    program.end = lambda: cluster.bed(*by, "kill", pid) and program.communicate(timeout=60)
    return program


def test_the_server_records_a_job_from_accounting_hooks_and_agents_for_its_owner_alone(cluster, tmp_path):
    url = "http://127.0.0.1:9876"
    tokens = [{"token": f"the-token-of-{user}-here", "user": user} for user in ("user", "other")]
    tokens.append({"token": "the-token-of-operator-here"})
    tokens.append({"token": "the-token-of-gpu02", "scope": "report", "node": "gpu02"})
    settings = json.loads((cluster.folder / "config.yaml").read_text()) | {"server": {"url": url}}
    (cluster.folder / "config.yaml").write_text(json.dumps(settings))
    # The server cannot see the spool, so what the epilog saved must come through the agent.
    own = {"spool_dir": str(tmp_path), "serve": {"tokens": tokens, "interval": "1s"}}
    (tmp_path / "server.yaml").write_text(json.dumps(own))
    secret = tmp_path / "only-root-may-read"
    secret.write_text("KeyError: 'secret'\n")

    def ask(user, *arguments):
        done = cluster.bed(
            "user",
            "env",
            *cluster.variables,
            f"INQUEST_SERVER_TOKEN=the-token-of-{user}-here",
            cluster.program,
            *arguments,
            "--format=json",
            check=False,
        )
        return json.loads(done.stdout or "{}")

    def verdicts(user):
        return {
            run["name"]: run["verdict"] and run["verdict"]["cause"]
            for run in ask(user, "runs", "--limit=500").get("runs", [])
        }

    node = cluster.nodes["gpu02"]
    server = in_background(
        cluster,
        tmp_path / "server",
        f"INQUEST_STATE_DIR={tmp_path}/state",
        cluster.program,
        "serve",
        "--config",
        tmp_path / "server.yaml",
    )
    variables = (
        f"INQUEST_STATE_DIR={node.state}",
        "INQUEST_SERVER_TOKEN=the-token-of-gpu02",
        "INQUEST_RECORD_INTERVAL=500ms",
    )
    agent = in_background(
        cluster, tmp_path / "agent", *variables, cluster.program, "agent", "--listen", "off", by=("on", "gpu02")
    )
    try:
        fine = cluster.submit("true")
        linked = cluster.submit(f"ln -sf {secret} slurm-$SLURM_JOB_ID.out; exit 1")
        job = cluster.submit(
            f"touch began; while [ ! -e fail ]; do sleep 0.1; done; rm began fail; {LAUNCH_FAILURE}", "--nodelist=gpu02"
        )
        wait_for((cluster.home / "began").exists)
        node.kernel(XID_79)
        (cluster.home / "fail").touch()
        wait_for(lambda: {fine: None, linked: "no_evidence", job: "gpu_lost"}.items() <= verdicts("user").items(), 120)
        (cluster.home / f"slurm-{job}.out").unlink()
        wait_for(lambda: len(ask("user", "diagnose", f"slurm/{job}")["allocation"][0]["devices"]) == 2)
        report = ask("user", "diagnose", f"slurm/{job}")
        assert report["verdict"]["device"]["uuid"].startswith("GPU-10000201-") and "launch failure" in str(
            report["timeline"]
        )
        assert ask("user", "diagnose", f"run/{report['run']['uid']}")["verdict"]["cause"] == "gpu_lost"
        wait_for(lambda: "gpu_lost" in [row["name"] for row in ask("operator", "report")["lost"]["by_cause"]])

        def history_of(number):
            ask("user", "diagnose", f"slurm/{number}", "--bundle=history.tar.gz")
            saved = artifacts_of(cluster.home / "history.tar.gz")
            return saved.get("run.json"), saved.get("usage.json", {}).get("series", [])

        unseen = cluster.submit("sleep 3; exit 1", "--nodelist=gpu02", "--export=ALL,INQUEST_RECORD_RESOURCES=false")
        seen = cluster.wait_for_end(cluster.submit("sleep 3; exit 1", "--nodelist=gpu02", "--mem=300"))
        series = wait_for(lambda: history_of(seen)[1])
        assert len({one["device"] for one in series if one["metric"] == "gpu_power"}) == 2
        assert [one["points"][0][2] for one in series if one["metric"] == "memory_limit"] == [pytest.approx(300 << 20)]
        assert "turned off" in str(wait_for(lambda: history_of(unseen)[0])["absent"]) and not history_of(unseen)[1]
        assert verdicts("other") == ask("other", "diagnose", f"run/{report['run']['uid']}") == {}
    finally:
        agent.end()
        server.end()
        print((tmp_path / "server").read_text(), (tmp_path / "agent").read_text())


def test_a_watch_sees_a_stall_and_then_the_end(cluster, tmp_path):
    job = cluster.submit(
        "echo 'step 1 loss 2.0'; echo 'step 2 loss 2.0'; while [ ! -e fail ]; do sleep 0.1; done; rm fail; echo 'KeyError: 7'; exit 1"
    )
    arguments = ("diagnose", f"slurm/{job}", "--watch", "--interval=500ms", "--format=json", "--bundle=watched.tar.gz")
    watch = in_background(
        cluster, tmp_path / "changes", "INQUEST_STALL_AFTER=2s", cluster.program, *arguments, by=("user",)
    )
    try:
        wait_for(lambda: "is running: Running, and no longer making progress" in (tmp_path / "changes").read_text())
    finally:
        (cluster.home / "fail").touch()
        report = json.loads(watch.communicate(timeout=90)[0])
    assert (report["verdict"]["cause"], report["run"]["state"]) == ("exception", "failed")
    assert cluster.diagnose("watched.tar.gz")["verdict"] == report["verdict"]


def test_a_wrapper_for_each_task_gives_one_run_one_diagnosis_and_the_jobs_history(cluster):
    (cluster.home / "task").write_text(
        "#!/bin/sh\nfor n in $(seq 15); do echo step $n loss 2; sleep 0.1; done\n"
        "[ $SLURM_PROCID = 0 ] || { echo 'KeyError: 7' >&2; exit 1; }; sleep 1"
    )
    (cluster.home / "task").chmod(0o755)
    state = f"INQUEST_STATE_DIR={cluster.home}/state"
    wrapped = f"srun env {' '.join(cluster.variables)} {state} {cluster.program} run --project llm -- ./task"
    job = cluster.wait_for_end(cluster.submit(wrapped, "--nodes=2"))
    assert (cluster.home / f"slurm-{job}.out").read_text().count("APPLICATION  KeyError") == 1

    def ask(*arguments):
        return json.loads(cluster.user("env", *cluster.variables, state, cluster.program, *arguments, "--format=json"))

    (row,) = [row for row in ask("runs")["runs"] if row["id"] == job]
    assert (row["scheduler_state"], row["project"], len(row["nodes"])) == ("FAILED", "llm", 2)
    assert ask("diagnose", f"run/{row['uid']}")["verdict"]["rank"] == 1
    report = ask("diagnose", f"slurm/{job}", "--bundle=job.tar.gz")
    assert (report["verdict"]["title"], report["findings"][0]["source"]) == ("KeyError", f"slurm-{job}.out")
    series = artifacts_of(cluster.home / "job.tar.gz")["usage.json"]["series"]
    assert sorted(one["rank"] for one in series if one["metric"] == "step_time") == [0, 1]
    assert len([one for one in series if one["metric"] == "gpu_power"]) == 4


def test_a_waiting_job_is_told_whether_compatible_capacity_exists(cluster):
    def capacity_for(*options):
        note = cluster.diagnose(f"slurm/{cluster.submit('true', *options)}")["advisories"][0]
        return note["text"], note["why"]

    assert "is free now" in capacity_for("--hold")[0]
    holder = cluster.submit("sleep 300", "--gres=gpu:4", "--nodelist=gpu01")
    wait_for(lambda: cluster.state_of(holder) == "RUNNING")
    text, why = capacity_for("--nodes=3")
    assert text.endswith("is busy") and "3 nodes with 2 GPUs" in why and "2 free, 1 busy, 0 out of service" in why
    cluster.root("scontrol", "update", "nodename=gpu02", "state=drain", "reason=test")
    assert capacity_for("--nodes=3")[0] == "Too few compatible nodes are in service"
