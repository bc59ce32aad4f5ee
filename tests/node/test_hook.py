"""What the hook does before Slurm comes into it. tests/slurm has the rest."""

import fcntl
import os
import subprocess

import pytest
from fake_node import FAILED_DIAG, XID_79, dcgm_diag, wait_for
from program import BINARY, ENVIRONMENT, ROOT

JOB = {
    "SLURM_CLUSTER_NAME": "c",
    "SLURM_JOB_ID": "7",
    "SLURM_JOB_UID": str(os.getuid()),
    "SLURM_JOB_GID": str(os.getgid()),
    "SLURM_JOB_GPUS": "0",
}


@pytest.fixture
def slurm_calls(node):
    node.tool("scontrol", "exit 1")
    return lambda: node.calls("scontrol") + node.calls("sinfo")


def journal_of(node):
    return [(entry["action"], entry["result"]) for entry in node.json("status")["journal"]]


def test_the_healthy_path_asks_slurm_nothing(node, slurm_calls):
    act = {"INQUEST_HOOK_MODE": "act"}
    for context in ({}, {"SLURM_SCRIPT_CONTEXT": "prolog_slurmd", **JOB}):
        done = node.run("hook", **act, **context)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    epilog = {"SLURM_SCRIPT_CONTEXT": "epilog_slurmd", **JOB}
    node.run("hook", SLURM_NODELIST="gpu[00-01]", **act, **epilog)
    wait_for(lambda: list(node.state.glob(f"spool/{os.getuid()}/c-7/gpu01.*/snapshot.json")))
    assert slurm_calls() == []
    node.run("hook", SLURM_NODELIST="gpu01", **act, **epilog)
    assert wait_for(slurm_calls) == ["-a show job 7"]


def test_it_only_observes_by_default_and_says_so_once(node, slurm_calls):
    node.kernel(XID_79)
    for _ in range(2):
        assert (
            b"would drain gpu01 as 'inquest: GPU fell off the bus on 0000:2a:00.0 (Xid 79)'" in node.run("hook").stderr
        )
    assert slurm_calls() == []
    assert (journal_of(node), len(node.json("status")["would_hold"])) == ([("drain", "observed")], 1)
    node.boot()
    node.run("hook")
    assert node.json("status")["would_hold"] == []


def test_a_mode_can_be_set_for_each_cause(node, slurm_calls):
    node.kernel(XID_79)
    node.configure("hook: {mode: act, causes: {gpu_lost: observe}}")
    node.run("hook")
    assert slurm_calls() == []
    node.configure("hook: {causes: {gpu_lost: act}}")
    node.run("hook")
    assert slurm_calls() != []


def test_its_own_errors_fail_nothing(node, slurm_calls):
    node.kernel(XID_79)
    epilog = {
        "SLURM_SCRIPT_CONTEXT": "epilog_slurmd",
        "INQUEST_HOOK_MODE": "act",
        "INQUEST_HOOK_FAIL_EPILOG": "true",
        **JOB,
    }
    assert node.run("hook", INQUEST_STATE_DIR="/dev/null/state", **epilog).returncode == 0
    assert node.run("hook", "--no-such-flag").returncode == 0
    node.configure("hook: [")
    assert node.run("hook", SLURMD_NODENAME="gpu01", **epilog).returncode == 0
    assert "nothing was checked" in (node.state / "nodes/gpu01/hook.log").read_text()
    assert slurm_calls() == []
    node.configure("")
    assert node.run("hook", **epilog).returncode == 0


def test_the_bare_program_is_the_hook_only_for_slurm(node):
    node.kernel(XID_79)
    assert b"would drain" in node.run(SLURMD_NODENAME="gpu01").stderr
    assert node.run(SLURMD_NODENAME="gpu01", SLURM_JOB_ID="7").returncode == 2
    assert b"does nothing here" in node.run(SLURM_SCRIPT_CONTEXT="epilog_slurmctld").stderr


def test_a_silence_exempts_one_check_until_it_ends(node):
    node.kernel(XID_79)

    def would_drain_after(*arguments):
        assert node.run("silence", "node/gpu01", "--reason", "known", *arguments).returncode == 0
        return b"would drain" in node.run("hook").stderr

    assert would_drain_after("--check", "infiniband", "--for", "7d")
    assert not would_drain_after("--check", "kernel_log", "--for", "7d")
    assert {silence["check"] for silence in node.json("status")["silences"]} == {"infiniband", "kernel_log"}
    assert would_drain_after("--check", "kernel_log", "--for", "0")
    assert not would_drain_after("--for", "1h")
    for bad in (
        ["node/../x", "--for", "1h"],
        ["node/gpu01", "--for", "soon"],
        ["node/gpu01", "--for", "1h", "--check", "x"],
    ):
        assert node.run("silence", "--reason", "r", *bad).returncode == 2


def test_the_prolog_maps_gres_positions_through_the_device_files(node):
    node.driver({"0.minor": 7, "1.minor": 2, "2.minor": 6, "3.minor": 3})
    (node.folder / "gres.conf").write_text(
        "NodeName=other Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia[6-7,2-3]\n"
    )
    node.run("hook", SLURM_SCRIPT_CONTEXT="prolog_slurmd", **{**JOB, "SLURM_JOB_GPUS": "0,3"})
    record = (node.state / "nodes/gpu01/jobs/7.json").read_text()
    assert [f"0000:{n}a:00.0" in record for n in (1, 2, 3, 4)] == [True, True, False, False]


def test_slurm_20_11_names_a_jobs_gpus_by_their_device_files(node):
    node.driver({"0.minor": 7, "1.minor": 2, "2.minor": 6, "3.minor": 3})
    node.run("hook", SLURM_SCRIPT_CONTEXT="prolog_slurmd", **{**JOB, "SLURM_JOB_GPUS": ""}, GPU_DEVICE_ORDINAL="2,6")
    record = (node.state / "nodes/gpu01/jobs/7.json").read_text()
    assert [f"0000:{n}a:00.0" in record for n in (1, 2, 3, 4)] == [False, True, True, False]


def nhc(node, **variables):
    """Calls the drop-in as NHC does, whose `die` evaluates its text inside single quotes."""
    script = f"""die() {{ eval "echo '$2'"; }}; TIMEOUT=8; source {ROOT}/deploy/nhc/inquest.nhc; check_inquest"""
    env = {**ENVIRONMENT, **node.variables, "INQUEST": BINARY, "SLURMD_NODENAME": "gpu01", **variables}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True, timeout=8)
    return done.returncode, done.stdout.strip()


def test_the_nhc_drop_in(node, slurm_calls):
    node.driver({"1.recovery_action": 2})
    assert nhc(node) == (0, "")
    assert nhc(node, INQUEST_HOOK_MODE="act") == (
        1,
        "inquest: A GPUs node needs a reboot on 0000:2a:00.0 (nvidia.needs_reboot)",
    )
    node.driver()
    assert nhc(node, INQUEST_HOOK_MODE="act") == (0, "")
    assert node.calls("scontrol") == []
    node.driver(hang=1)
    assert nhc(node, INQUEST_HOOK_MODE="act") == (0, "")
    node.driver({"1.clock_reasons": 128})
    assert [nhc(node, INQUEST_HOOK_MODE="act")[0] for _ in range(3)] == [0, 0, 1]
    node.driver()
    assert [nhc(node, INQUEST_HOOK_MODE="act")[0] for _ in range(3)] == [1, 1, 0]


def test_inquests_own_failure_does_not_make_nhc_resume(node):
    node.kernel(XID_79)
    standing = nhc(node, INQUEST_HOOK_MODE="act")
    node.configure("hook: [")
    assert (standing[0], nhc(node)) == (1, standing)


def test_nhc_hears_of_a_failed_deep_check_until_one_passes(node):
    node.configure("{hook: {mode: act, nhc: true, deep_check: always}, check: {grades: {dcgm: off}}}")
    node.printing_tool("dcgmi", FAILED_DIAG)
    node.run("hook", SLURM_SCRIPT_CONTEXT="epilog_slurmd", **JOB)
    assert (nhc(node)[0], [call for call in node.calls("scontrol") if "update" in call]) == (1, [])
    node.printing_tool("dcgmi", dcgm_diag("Pass"))
    node.run("check", "--deep")
    assert nhc(node) == (0, "")


def test_a_hung_spool_stops_no_drain_and_ends_no_silence(node):
    node.run("silence", "node/gpu01", "--check", "gpu_memory", "--for", "1h", "--reason", "r", INQUEST_NODE="head")
    node.run("hook")
    wait_for((node.state / "nodes/gpu01/shared-silences.json").exists)
    with (node.state / "nodes/gpu01/spool.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.utime(lock.name, (0, 0))
        node.driver({"1.remap_pending": 1})
        assert node.run("hook").stderr == b""
        node.kernel(XID_79)
        assert b"would drain" in node.run("hook").stderr
