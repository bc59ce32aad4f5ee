"""`inquest diagnose slurm/JOBID` and `inquest runs`, as the plain user of a real Slurm."""

import shutil

from fake_node import XID_79, wait_for
from program import diagnose, gaps_of

KEY_ERROR = "echo 'KeyError: 7' >&2; exit 1"
LAUNCH_FAILURE = "echo 'RuntimeError: CUDA error: unspecified launch failure' >&2; exit 1"


def fail_after(cluster, event, *options):
    job = cluster.submit(
        f"touch began; while [ ! -e fail ]; do sleep 0.1; done; rm began fail; {LAUNCH_FAILURE}", *options
    )
    wait_for((cluster.home / "began").exists)
    event()
    (cluster.home / "fail").touch()
    cluster.wait_for_end(job)
    cluster.share(job, "snapshot.json", "gpu02")
    return job


def test_a_failure_is_traced_to_the_gpu_that_the_job_held_and_no_other_user_sees_it(cluster):
    node = cluster.nodes["gpu02"]
    shutil.rmtree(cluster.spool / "4242", ignore_errors=True)
    (cluster.spool / "4242").mkdir()
    shutil.chown(cluster.spool / "4242", 4243)
    node.write("dev/kmsg", "4,0,5,-;Out of memory: Killed process 5 (secret_project)\n")
    job = fail_after(cluster, lambda: node.kernel(XID_79, "an unrelated line"), "--nodelist=gpu02")
    report = cluster.diagnose(f"slurm/{job}", "--bundle", "case.tar.gz")
    verdict = report["verdict"]
    assert (verdict["cause"], verdict["confidence"], verdict["node"]) == ("gpu_lost", "confirmed", "gpu02")
    assert verdict["device"]["uuid"].startswith("GPU-10000201-")
    assert [device["pci"] for device in report["allocation"][0]["devices"]] == ["0000:1a:00.0", "0000:2a:00.0"]
    assert diagnose(cluster.home / "case.tar.gz")["verdict"] == verdict
    assert cluster.share(job, "kernel.log").read_text().count("\n") == 1

    other = ("exec", "setpriv", "--reuid=4243", "--regid=4243", "--clear-groups")
    for path in (
        cluster.share(job, "kernel.log"),
        cluster.spool / "nodes/gpu02/check.json",
        node.state / "nodes/gpu02/check.json",
    ):
        assert path.exists() and "Permission denied" in cluster.bed(*other, "cat", path, check=False).stderr
    assert wait_for(lambda: cluster.json("fix", f"slurm/{job}", "--apply")["steps"])[0]["result"] == "done"
    cluster.inquest("fix", f"slurm/{job}", "--ticket", cluster.folder / "ticket")
    ticket = (cluster.folder / "ticket/ticket.md").read_text()
    assert ticket.count("Xid 79") == 1 and "1652410000201" in ticket and "gpu02" not in ticket


def test_a_fault_on_a_gpu_that_the_job_did_not_hold_is_ruled_out(cluster):
    job = fail_after(cluster, lambda: cluster.nodes["gpu02"].kernel(XID_79.replace("2a", "4a")), "--nodelist=gpu02")
    report = cluster.diagnose(f"slurm/{job}")
    assert (report["verdict"]["cause"], report["device_health"]) == ("device_error", "healthy")
    assert report["ruled_out"][0]["why"] == "the run did not hold this GPU"


def test_a_fault_that_stood_before_the_job_began_is_named_without_its_words(cluster):
    cluster.nodes["gpu02"].kernel(XID_79.replace("python", "their_secret"))
    cluster.wait_for_checks(2)
    job = fail_after(cluster, lambda: None, "--nodelist=gpu02")
    report = cluster.diagnose(f"slurm/{job}")
    assert (report["verdict"]["cause"], report["device_health"]) == ("gpu_lost", "unhealthy")
    assert all(
        "their_secret" not in path.read_text() for path in cluster.share(job, "snapshot.json").parent.glob("*.*")
    )


def test_a_requeued_jobs_first_attempt_is_still_diagnosable(cluster):
    first = """echo 'step 40 loss 2.1'; /usr/bin/python3 -c 'raise RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")'"""
    job = cluster.submit(
        f'if [ -z "$SLURM_RESTART_COUNT" ]; then {first}; scontrol requeue $SLURM_JOB_ID; sleep 60; fi; echo "step 90 loss 1.0"'
    )
    cluster.share(job, f"output/slurm-{job}.out")
    wait_for(lambda: cluster.state_of(job) != "RUNNING")
    assert cluster.diagnose(f"slurm/{job}")["verdict"]["cause"] == "gpu_oom"
    cluster.wait_for_end(job)
    assert "memory" not in (cluster.home / f"slurm-{job}.out").read_text()
    report = cluster.diagnose(f"slurm/{job}")
    assert (report["verdict"]["cause"], report["run"]["attempt"], report["findings"][0]["cause"]) == (
        "healthy",
        1,
        "gpu_oom",
    )
    earlier = cluster.diagnose(f"slurm/{job}", "--attempt", "0")
    assert (earlier["verdict"]["cause"], earlier["run"]["last_step"]) == ("gpu_oom", 40)


def test_nobody_needs_an_id(cluster):
    failed = cluster.wait_for_end(cluster.submit(KEY_ERROR, "--job-name=my run", "--output=%x-%N.txt"))
    fine = cluster.wait_for_end(cluster.submit("true"))
    assert [cluster.diagnose(*target)["run"]["id"] for target in ([], ["slurm/my run"], ["slurm/last"])] == [
        failed,
        failed,
        fine,
    ]
    runs = cluster.json("runs", "--limit", "2", by=("user",))["runs"]
    assert [(run["id"], run["verdict"]["cause"]) for run in runs] == [(fine, "healthy"), (failed, "exception")]
    assert "application/exception: KeyError" in cluster.inquest("runs", by=("user",)).stdout
    assert "Slurm knows no job 99999" in cluster.inquest("diagnose", "slurm/99999").stderr


def test_an_array_gives_a_report_for_each_task(cluster):
    job = cluster.wait_for_end(
        cluster.submit(f"if [ $SLURM_ARRAY_TASK_ID = 10 ]; then {KEY_ERROR}; fi", "--array=2,10")
    )
    reports = cluster.diagnose(f"slurm/{job}")["reports"]
    assert [(one["run"]["id"], one["verdict"]["cause"]) for one in reports] == [
        (f"{job}_2", "healthy"),
        (f"{job}_10", "exception"),
    ]
    assert cluster.diagnose(f"slurm/{job}_10")["verdict"]["cause"] == "exception"


def test_a_pending_job_and_a_running_one(cluster):
    running = cluster.submit("echo 'step 5 loss 2.0'; sleep 600", "--nodes=3", "--gres=gpu:4")
    wait_for(lambda: cluster.state_of(running) == "RUNNING")
    pending = cluster.submit("true")
    report = cluster.diagnose(f"slurm/{pending}")
    assert (report["run"]["state"], report["verdict"]["domain"]) == ("pending", "scheduling")
    report = cluster.diagnose(f"slurm/{running}")
    assert (report["run"]["state"], report["verdict"]["cause"], report["device_health"]) == (
        "running",
        "healthy",
        "unknown",
    )
    assert cluster.diagnose(f"slurm/{running}", "--probe", "srun")["device_health"] == "healthy"
    cluster.nodes["gpu03"].driver({"2.remap_failed": 1})
    report = cluster.diagnose(f"slurm/{running}", "--probe", "srun")
    assert ("gpu03", "0000:3a:00.0") in [
        (one["node"], one["device"]["pci"]) for one in report["findings"] + report["advisories"]
    ]
    assert cluster.state_of(running) == "RUNNING"


def test_the_output_is_found_with_no_hook_after_slurm_has_forgotten(cluster):
    # The accounting may lack the submit line and the folder of a job that ends before its start is recorded.
    fail = f"until sacct -nX -j $SLURM_JOB_ID --format=State | grep -q RUNNING; do sleep 0.2; done; {KEY_ERROR}"
    (cluster.home / "job.sh").write_text(f"#!/bin/sh\n#SBATCH --error=in-script-%4j.txt # errors\n{fail}\n")
    submitit = "multirun/day/hour/.submitit/$SLURM_JOB_ID"
    hydra = "outputs/2026-03-14/03-02-04"
    quiet = "--output=/dev/null"
    jobs = [
        cluster.submit(fail, "-o", "on-the-line.txt"),
        cluster.user("sbatch", "--parsable", "job.sh"),
        cluster.submit(f"mkdir -p {submitit}; exec 2>{submitit}/${{SLURM_JOB_ID}}_0_log.err; {fail}", quiet),
    ]
    lost = cluster.submit(f"exec 2>hidden; {fail}", quiet)
    cluster.wait_for_end(lost)
    cluster.wait_for_checks(1)
    jobs.append(cluster.submit(f"mkdir -p {hydra}/.hydra; exec 2>{hydra}/train.log; {fail}", quiet))
    for job in [*jobs, lost]:
        cluster.share(cluster.wait_for_end(job), "snapshot.json")
    cluster.wait_for_checks(1)
    shutil.rmtree(cluster.spool / "4242")
    cluster.script(
        "scontrol",
        'case "$*" in *"show job"*) echo "Invalid job id specified" >&2; exit 1;; esac; exec /usr/bin/scontrol "$@"',
    )
    cluster.variables.append(f"PATH={cluster.folder}:/usr/bin")
    try:
        assert [cluster.diagnose(f"slurm/{job}")["verdict"]["cause"] for job in jobs] == ["exception"] * 4
        gaps = gaps_of(cluster.diagnose(f"slurm/{lost}"))
        assert f"{cluster.home}/slurm-{lost}.out" in gaps["The job's output"]
        assert any("Prolog and Epilog adds" in why for why in gaps.values())
        assert cluster.diagnose(f"slurm/{lost}", "--log", "hidden")["verdict"]["cause"] == "exception"
    finally:
        cluster.variables.pop()
        (cluster.folder / "scontrol").unlink()


def test_a_no_kill_job_that_lost_a_node(cluster):
    job = cluster.submit(
        "srun sh -c 'touch up-$SLURM_JOB_ID; sleep 600'", "--nodelist=gpu01,gpu02", "--nodes=2", "--no-kill"
    )
    wait_for(lambda: (cluster.home / f"up-{job}").exists() and cluster.state_of(job) == "RUNNING")
    cluster.root("scontrol", "update", "nodename=gpu02", "state=down", "reason=Not responding")
    cluster.wait_for_end(job)
    report = cluster.diagnose(f"slurm/{job}")
    assert (report["verdict"]["cause"], report["verdict"]["node"]) == ("node_lost", "gpu02")
    assert "The job went on without gpu02" in [note["text"] for note in report["advisories"]]


def test_the_verdict_goes_to_the_admin_comment_but_never_over_another_text(cluster):
    def comment_of(job):
        return cluster.root(
            "sacct", "--allocations", "--noheader", "--parsable2", "--format=AdminComment", f"--jobs={job}"
        )

    cluster.configure(admin_comment=True)
    taken = cluster.submit(KEY_ERROR, "--hold")
    cluster.root("scontrol", "update", f"jobid={taken}", "AdminComment=billed")
    cluster.root("scontrol", "release", taken)
    cluster.wait_for_end(taken)
    free = cluster.wait_for_end(cluster.submit(KEY_ERROR))
    assert (wait_for(lambda: comment_of(free)), comment_of(taken)) == ("inquest:application/exception", "billed")
