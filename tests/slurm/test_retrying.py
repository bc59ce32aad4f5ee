"""`inquest retry`, `inquest verify` and the server's own retries, on a real Slurm."""

import json
import re
import shutil

import pytest
from fake_node import XID_79, wait_for
from test_recording import in_background

GPU_OOM = "echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'; exit 1"
HOST_OOM = "echo 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=1.batch.'; exit 1"
DECLARATION = "{batch_size: {argument: --batch}, accumulation: {variable: ACCUMULATE, default: 1}, resume: automatic}"
TRAINING = """#!/bin/sh
#SBATCH --gres=gpu:2
step=$(cat checkpoint || echo 0)
while [ $step -lt 40 ]; do
  step=$((step + 1))
  echo "step $step loss 2.0"
  if [ $((step % 10)) = 0 ]; then echo $step >checkpoint; echo "Saving model checkpoint to out/checkpoint-$step"; fi
  if [ $step = 25 ] && [ ! -e first-node ]; then
    hostname >first-node
    while [ ! -e fail ]; do sleep 0.1; done
    echo 'RuntimeError: CUDA error: unspecified launch failure' >&2; exit 1
  fi
done
"""


@pytest.fixture
def folder(cluster, request):
    """A working folder of the user's, with a declaration."""
    path = cluster.home / request.node.name[:30]
    cluster.user("mkdir", path)
    (path / "inquest-adapt.yaml").write_text(DECLARATION)
    return path


def sbatch(cluster, folder, script, *words):
    (folder / "job.sh").write_text(script)
    return cluster.user("env", "-C", folder, "sbatch", "--parsable", *words)


def field(cluster, job, name):
    return re.search(rf"\b{name}=(\S*)", cluster.root("scontrol", "show", "job", job))[1]


def ended(cluster, job):
    """Also until the accounting has its submit line, which for a short job can come after its end."""
    cluster.wait_for_end(job.split("_")[0])
    wait_for(lambda: "sbatch" in cluster.root("sacct", "-XnP", "--format=SubmitLine", f"--jobs={job}"))
    return job


def results(plan):
    return [(step["action"], step["result"]) for step in plan["steps"]]


def job_count(cluster):
    return len(cluster.root("squeue", "--noheader", "--states=all", "--format=%i").split())


def test_a_job_that_loses_its_gpu_ends_up_verified_on_another_node_untouched(cluster, folder, tmp_path):
    token = "a-token-that-reads-all"
    settings = json.loads((cluster.folder / "config.yaml").read_text()) | {
        "serve": {"tokens": [{"token": token}], "interval": "1s"},
        "policy": {"mode": "act", "retry": True},
    }
    (tmp_path / "server.yaml").write_text(json.dumps(settings))
    fetch = (
        "import sys, urllib.request as r; opener = r.build_opener(r.ProxyHandler({}));"
        "print(opener.open(r.Request('http://127.0.0.1:9876/api/v1/incidents?limit=200',"
        f"headers={{'Authorization': 'Bearer {token}'}})).read().decode())"
    )

    def incident():
        listed = json.loads(cluster.bed("exec", "/usr/bin/python3", "-c", fetch, check=False).stdout or "{}")
        found = [one for one in listed.get("incidents", []) if (one["kind"], one["target"]) == ("failure", target)]
        return found[0] if found else {}

    state = f"INQUEST_STATE_DIR={tmp_path}/state"
    server = in_background(
        cluster, tmp_path / "log", state, cluster.program, "serve", "--config", tmp_path / "server.yaml"
    )
    job = sbatch(cluster, folder, TRAINING, "job.sh")
    target = f"slurm/{job}"
    try:
        first = wait_for(lambda: (folder / "first-node").exists() and (folder / "first-node").read_text().strip())
        cluster.nodes[first].kernel(XID_79)
        (folder / "fail").touch()
        wait_for(lambda: (incident().get("recovery") or {}).get("final"), 180)
        recovery = incident()["recovery"]
        asker = ("exec", "env", f"INQUEST_SERVER_TOKEN={token}", "INQUEST_SERVER_URL=http://127.0.0.1:9876")
        cluster.inquest("fix", f"node/{first}", "--ticket", tmp_path, by=asker)
        assert "It has had" in (tmp_path / "ticket.md").read_text()
    finally:
        print(incident(), (tmp_path / "log").read_text())
        server.end()
    assert (recovery["outcome"], recovery["points_at"]) == ("recovered", "device")
    assert [check["passed"] for check in recovery["checks"].values()] == [True] * 3
    assert recovery["nodes"] == [field(cluster, job, "BatchHost")] != [first]
    assert (field(cluster, job, "Restarts"), field(cluster, job, "ExcNodeList")) == ("1", first)
    assert cluster.diagnose(target, "--attempt=0")["verdict"]["cause"] == "gpu_lost"
    assert cluster.json("verify", target, by=("user",))["outcome"] == "recovered"


def test_root_resubmits_as_the_owner_with_a_smaller_batch_and_only_once(cluster, folder):
    script = f"""#!/bin/sh
#SBATCH --gres=gpu:1 --output=train.log --begin=now
echo "$(id -un) $* x${{ACCUMULATE:-1}} in $PWD$SERVER_SECRET" >>runs
if [ $2 -gt 8 ]; then {GPU_OOM}; fi
echo step 1 loss 2.0; echo step 2 loss 2.0
"""
    first = ended(cluster, sbatch(cluster, folder, script, "-J", "my run", "job.sh", "--batch", "32"))
    (folder / "job.sh").unlink()
    stranger = ("exec", "setpriv", "--reuid=4243", "--regid=4243", "--clear-groups")
    refused = cluster.inquest("retry", f"slurm/{first}", "--apply", by=stranger)
    assert refused.returncode != 0 and "only they or root" in refused.stdout + refused.stderr

    before = job_count(cluster)
    assert results(cluster.json("retry", f"slurm/{first}")) == [("submit", "planned"), ("release_job", "planned")]
    assert job_count(cluster) == before
    plan = cluster.json("retry", f"slurm/{first}", "--apply", by=("exec", "env", "SERVER_SECRET=leaked"))
    assert results(plan) == [("submit", "done"), ("release_job", "done")]
    second = ended(cluster, plan["follow_up"].removeprefix("slurm/"))
    assert not cluster.json("retry", f"slurm/{first}", "--apply")["steps"] and job_count(cluster) == before + 1

    third = cluster.json("retry", f"slurm/{second}", "--apply", by=("user",))["follow_up"]
    recovery = cluster.json("verify", third, "--wait", by=("user",))
    assert (recovery["outcome"], recovery["failed"]) == ("recovered", f"slurm/{second}")
    assert (folder / "runs").read_text().splitlines() == [
        f"user --batch {batch} x{32 // batch} in {folder}" for batch in (32, 16, 8)
    ]
    assert "JobName=my run" in cluster.root("scontrol", "show", "job", third.removeprefix("slurm/"))


def test_a_retry_that_would_exclude_the_last_node_is_refused(cluster, folder):
    script = "#!/bin/sh\necho 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1"
    job = ended(cluster, sbatch(cluster, folder, script, "--gres=gpu:1", "--exclude=gpu01,gpu02", "job.sh"))
    plan = cluster.json("retry", f"slurm/{job}", "--apply", by=("user",))
    assert plan["steps"] == [] and "without gpu03, too few nodes" in plan["refusal"]


def test_memory_is_not_raised_past_what_a_node_has(cluster, folder):
    job = ended(cluster, sbatch(cluster, folder, "", "--wrap", HOST_OOM, "--mem=3000"))
    plan = cluster.json("retry", f"slurm/{job}", "--apply", by=("user",))
    assert plan["steps"] == [] and "is more than any node can give it" in plan["refusal"]


def test_only_an_arrays_failed_tasks_go_again_each_as_its_cause_demands(cluster, folder):
    command = (
        f'if [ -n "$SLURM_RESTART_COUNT$ACCUMULATE" ]; then exit; fi; : --batch 4; case $SLURM_ARRAY_TASK_ID in 1) {HOST_OOM};;'
        f"\n2) {GPU_OOM};; 3) echo 'KeyError: 7'; exit 1;; esac"
    )
    job = sbatch(cluster, folder, "", "--wrap", command, "--array=0-3", "--mem=200", "--exclude=gpu03")
    for task in range(4):
        ended(cluster, f"{job}_{task}")
    plan = cluster.json("retry", f"slurm/{job}", "--apply", by=("user",))
    assert results(plan) == [
        (action, "done") for action in ("requeue", "update_job", "release_job", "submit", "release_job")
    ]
    assert [field(cluster, f"{job}_1", name) for name in ("MinMemoryNode", "ExcNodeList")] == ["300M", "gpu03"]
    assert plan["refusal"].startswith(f"slurm/{job}_3: the fault is in the program")
    copy = plan["follow_up"].removeprefix("slurm/")
    assert copy.endswith("_2") and "--batch 2;" in cluster.root("scontrol", "write", "batch_script", copy, "-")
    assert cluster.root("squeue", "-rh", "--states=all", "--format=%i", "--jobs=" + copy.split("_")[0]) == copy
    assert [field(cluster, f"{job}_{task}", "Restarts") for task in range(4)] == ["0", "1", "0", "0"]

    cluster.user("scontrol", "hold", f"{job}_1")
    again = cluster.json("retry", f"slurm/{job}_1", "--apply", by=("user",))
    assert not again["steps"] and field(cluster, f"{job}_1", "Priority") == "0"


def test_a_retry_that_was_cut_short_is_finished_and_the_output_is_kept_without_a_spool(cluster, folder):
    job = sbatch(cluster, folder, f"#!/bin/sh\n[ $2 = 2 ] || {{ {GPU_OOM}; }}", "-o", "log", "job.sh", "--batch", "4")
    ended(cluster, job)
    (folder / "bin").mkdir()
    (folder / "bin/scontrol").write_text(f'#!/bin/sh\n[ $1 != release ] && exec {shutil.which("scontrol")} "$@"\n')
    (folder / "bin/scontrol").chmod(0o755)
    no_spool = ("exec", "env", "INQUEST_SPOOL_DIR=/proc/absent")
    before = job_count(cluster)
    cut = cluster.json("retry", f"slurm/{job}", "--apply", by=(*no_spool, f"PATH={folder}/bin:/usr/bin:/bin"))
    assert results(cut) == [("submit", "done"), ("release_job", "failed")]
    finished = cluster.json("retry", f"slurm/{job}", "--apply", by=no_spool)
    assert results(finished) == [("submit", "unneeded"), ("release_job", "done")]
    assert (finished["follow_up"], job_count(cluster)) == (cut["follow_up"], before + 1)
    cluster.wait_for_end(cut["follow_up"].removeprefix("slurm/"))
    kept = folder / f"log.{job}.attempt-0"
    assert "out of memory" in kept.read_text() and kept.stat().st_uid == 4242 and not (folder / "log").read_text()


def test_root_reads_no_file_that_the_owner_could_not(cluster, folder, tmp_path):
    secret = tmp_path / "only-root-may-read"
    secret.write_text("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n")
    job = ended(cluster, sbatch(cluster, folder, f"#!/bin/sh\nln -sf {secret} log; exit 1", "-o", "log", "job.sh"))
    assert cluster.json("diagnose", f"slurm/{job}")["verdict"]["cause"] == "no_evidence"
    (folder / "inquest-adapt.yaml").chmod(0o600)
    refused = cluster.inquest("retry", f"slurm/{job}")
    assert "inquest-adapt.yaml: Permission denied" in refused.stdout + refused.stderr


def test_the_next_link_of_a_chain_is_a_successor_and_the_rest_of_a_sweep_is_not(cluster, folder):
    script = f"#!/bin/sh\n{HOST_OOM}"
    chained, swept = (sbatch(cluster, folder, script, "--mem=200", "job.sh", rate) for rate in ("0.1", "0.2"))
    link = sbatch(cluster, folder, script, f"--dependency=afterany:{chained}", "--hold", "job.sh", "0.1")
    for job in (chained, swept):
        ended(cluster, job)
    wait_for(lambda: cluster.json("retry", f"slurm/{chained}")["follow_up"] == f"slurm/{link}")
    assert results(cluster.json("retry", f"slurm/{swept}"))[0] == ("requeue", "planned")

    cluster.user("scancel", link)
    assert results(cluster.json("retry", f"slurm/{chained}", "--apply"))[0] == ("requeue", "done")
    cluster.user("scancel", chained)
    wait_for(lambda: cluster.json("retry", f"slurm/{chained}")["refusal"] == "somebody stopped it")
