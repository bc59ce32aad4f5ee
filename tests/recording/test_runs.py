"""What is recorded, which wrappers make one run, and the commands that read it back."""

import json
import random
import re
import subprocess

import pytest
from fake_node import wait_for
from program import BINARY, diagnose, refusal, run

TOKEN = "hf_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3z"


def stepping(seconds, count=40):
    return f"for n in $(seq {count}); do echo step $n loss 2.5 step_time {seconds}; sleep 0.03; done"


def test_the_facts_are_kept_without_their_secrets(recorded, tmp_path):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", "-C", tmp_path]
    (tmp_path / "train.sh").write_text(f"echo token is {TOKEN}")
    for command in (["init"], ["add", "train.sh"], ["commit", "-m", "start"]):
        subprocess.run(git + command, check=True, capture_output=True)
    (tmp_path / "train.sh").write_text(f"echo the token is {TOKEN}")
    variables = {"NCCL_DEBUG": "INFO", "NCCL_AUTH_TOKEN": "opensesame", "EDITOR": "vi", "INQUEST_IMAGE": "nv/torch:25"}
    flags = ("--project", "llm", "--name", "first", "--param", "lr=3e-4", "--param", "password=hunter2hunter2")
    done = recorded.run(*flags, "--", "sh", "train.sh", "--api-key", "swordfish99", cwd=tmp_path, env=variables)
    assert TOKEN.encode() in done.stdout

    document = recorded.saved("first")["run.json"]
    facts = document["facts"]
    assert (document["project"], facts["image"], facts["params"]["lr"]) == ("llm", "nv/torch:25", "3e-4")
    assert facts["environment"] == {"NCCL_DEBUG": "INFO", "NCCL_AUTH_TOKEN": "[redacted]"}
    assert facts["command"][:3] == ["sh", "train.sh", "--api-key"] and re.fullmatch(r"\w{40}-dirty", facts["revision"])
    stored = b"".join(path.read_bytes() for path in recorded.state.rglob("*") if path.is_file())
    assert not any(secret.encode() in stored for secret in (TOKEN, "opensesame", "hunter2", "swordfish"))


def test_collection_can_be_turned_off(recorded):
    recorded.shell(stepping(1, 5), "--no-resources")
    assert {series["metric"] for series in recorded.saved()["usage.json"]["series"]} <= {"step", "loss", "step_time"}
    assert "turned off" in recorded.absent()["resources"]


def test_a_bundle_gives_the_same_report_and_the_printed_diagnosis_is_not_the_jobs(recorded, tmp_path):
    done = recorded.shell(
        f"{stepping(1)}; echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1"
    )
    report = recorded.report("last", "--bundle", tmp_path / "run.tar.gz")
    assert diagnose(tmp_path / "run.tar.gz") == report and report["verdict"]["cause"] == "gpu_memory"
    assert b"uncorrectable ECC" in done.stderr
    for before, cause in ((b"step 1 loss 2\n", "healthy"), (b"KeyError: 7\n", "exception")):
        assert diagnose("-", stdin=before + done.stderr)["verdict"]["cause"] == cause


LAUNCHES = {
    "slurm": lambda rank: {"SLURM_JOB_ID": "7", "SLURM_STEP_NUM_TASKS": "3", "SLURM_PROCID": str(rank)},
    "torchrun": lambda rank: {"TORCHELASTIC_RUN_ID": "none", "RANK": str(rank), "MASTER_ADDR": "gpu-1"},
    "kubeflow": lambda rank: {"KUBERNETES_SERVICE_HOST": "x", "RANK": str(rank), "MASTER_ADDR": "train-master-0"},
}


@pytest.mark.parametrize("launcher", LAUNCHES)
def test_a_wrapper_for_each_rank_gives_one_run_and_one_diagnosis(recorded, tmp_path, launcher):
    program = tmp_path / "train"
    program.write_text(
        '#!/bin/sh\necho ready; read error; [ -z "$error" ] || { echo $error >&2; exit 1; }\n'
        "echo 'RuntimeError: Connection closed by peer [10.0.0.2]:1234' >&2; exit 1"
    )
    program.chmod(0o755)
    wrappers = [
        recorded.start(program, env=LAUNCHES[launcher](rank) | {"INQUEST_NODE": f"gpu-{rank}"}, stdin=subprocess.PIPE)
        for rank in range(3)
    ]
    assert [wrapper.stdout.readline() for wrapper in wrappers] == [b"ready\n"] * 3
    for rank, words in ((2, b"KeyError: 7\n"), (0, b"\n"), (1, b"\n")):
        wrappers[rank].stdin.write(words)
        wrappers[rank].stdin.flush()
    printed = b"".join(wrapper.communicate(timeout=60)[1] for wrapper in wrappers)
    assert printed.count(b"APPLICATION  KeyError") == printed.count(b"recorded as") == len(recorded.ids()) == 1
    verdict = recorded.report()["verdict"]
    assert (verdict["rank"], verdict["node"]) == (2, "gpu-2")


def test_a_second_launch_is_another_run_and_a_requeue_another_attempt(recorded):
    for _ in range(2):
        recorded.shell("true", env=LAUNCHES["torchrun"](0))
    assert len(recorded.ids()) == 2

    job = {"SLURM_JOB_ID": "9", "SLURM_CLUSTER_NAME": "lab"}
    for status in "10":
        recorded.shell("exit $STATUS", "--name", "train", env=job | {"STATUS": status})
    for script in ("echo prepare", "echo upload"):
        recorded.shell(script, env=job)
    assert len(recorded.ids()) == 5
    latest, first = recorded.report("slurm-lab-9-train"), recorded.report("slurm-lab-9-train", "--attempt", "0")
    assert (latest["run"]["attempt"], latest["run"]["state"], first["run"]["state"]) == (1, "succeeded", "failed")
    assert "no attempt 5" in refusal("diagnose", "run/slurm-lab-9-train", "--attempt", "5", env=recorded.variables)


def test_the_state_keeps_to_its_cap_and_says_so(recorded):
    small = {"INQUEST_RECORD_MEGABYTES": "2"}
    live = recorded.start("--name", "live", "sh", "-c", "seq 50000; read end", env=small, stdin=subprocess.PIPE)
    next(line for line in live.stdout if line == b"50000\n")
    said = b"".join(recorded.shell("seq 120000", "--name", f"n{n}", env=small).stderr for n in range(3))
    assert b"was over 2 MB (record.megabytes), so the oldest" in said
    assert {"live", "n2"} <= {row["name"] for row in recorded.listed()} <= {"live", "n1", "n2"}
    live.communicate(b"\n", timeout=60)

    flood = recorded.shell("echo step 1 loss 2; seq 1500000; echo 'KeyError: 3'; exit 1", env=small)
    assert b"only its start and end are kept" in flood.stderr
    report = recorded.report()
    assert (report["findings"][0]["line"], report["run"]["last_step"]) == (1_500_002, 1)
    assert sum(path.stat().st_size for path in recorded.state.rglob("*")) < 3_000_000


def test_the_list_filters(recorded):
    recorded.shell("true", "--project", "a", "--name", "fine", "--node", "gpu-1")
    for name in ("broken", "again"):
        recorded.shell("echo 'KeyError: 1'; exit 1", "--project", "b", "--name", name, "--node", "gpu-2")
    rows = recorded.listed()
    assert [row["name"] for row in rows] == ["again", "broken", "fine"]
    for flags, names in [
        (("--project", "a"), ["fine"]),
        (("--state", "failed", "--limit", "1"), ["again"]),
        (("--cause", "exception"), ["again", "broken"]),
        (("--cause", "hardware"), []),
        (("--node", "gpu-1"), ["fine"]),
        (("--recipe", rows[0]["recipe"]), ["again", "broken"]),
        (("--user", "somebody-else"), []),
        (("--device", "GPU-1"), []),
        (("--until", "2020-01-01"), []),
        (("--since", "2020-01-01", "--until", rows[2]["start"]), ["fine"]),
    ]:
        assert [row["name"] for row in recorded.listed(*flags)] == names, flags
    assert "unknown cause 'gremlins'" in refusal("runs", "--cause", "gremlins", env=recorded.variables)
    assert "--until: 'soon'" in refusal("runs", "--until", "soon", env=recorded.variables)


def test_compare_first_says_whether_the_runs_are_comparable(recorded):
    for name, seconds, batch in (("slow", 2, 64), ("fast", 1, 64), ("small", 1, 8)):
        recorded.shell(
            'eval "$LOOP"', "--name", name, "--param", f"batch_size={batch}", env={"LOOP": stepping(seconds)}
        )

    def compare(a, b):
        return json.loads(run("compare", a, b, "--format", "json", env=recorded.variables).stdout)

    assert compare("slow", "run/fast")["faster"] == "b"
    other = compare("slow", "small")
    assert (other["comparable"], other["faster"], other["differences"][0]["outcome"]) == ("no", "unknown", "differs")
    assert "no such record" in refusal("compare", "slow", "absent", env=recorded.variables)


def test_the_saved_page_holds_hostile_text_only_as_data(recorded):
    recorded.shell(f"{stepping(1, 5)}; echo '</script><!--<b>'; exit 1", "--name", "</title><i>")
    page = run("diagnose", "run/last", "--format", "html", env=recorded.variables).stdout.decode()
    data = re.search(r'<script id="inquest-data" type="application/json">(.*?)</script>', page, re.S)[1]
    saved = json.loads(data)
    assert "<" not in data and saved["details"]["run"]["label"] == "</title><i>"
    assert "</script><!--<b>" in [line["text"] for line in saved["lines"]]
    assert {"loss", "memory"} <= {chart["metric"] for chart in saved["series"]["charts"]}


def test_no_damage_to_a_recording_stops_its_diagnosis(recorded):
    recorded.shell(f"{stepping(1)}; echo 'KeyError: 1'; exit 1")
    wait_for(recorded.listed)
    chance = random.Random(6)
    for path in sorted(recorded.state.glob("runs/*/part-*/*")):
        whole = path.read_bytes()
        kept = whole.index(b"\n") + 1 if path.name == "events.jsonl" else 0
        noise = bytes(chance.randrange(256) if chance.random() < 0.1 else byte for byte in whole[kept:])
        for damaged in (whole[: kept + (len(whole) - kept) // 2], whole[:kept] + noise):
            path.write_bytes(damaged)
            assert recorded.report()["run"]["state"] == "failed", path.name
        path.write_bytes(whole)


def test_an_outer_wrapper_keeps_its_own_end_and_gathers_its_ranks(recorded):
    rank = f"LOCAL_RANK=0 RANK=1 {BINARY} run -- sh -c"
    done = recorded.shell(
        f"{BINARY} run -q --name inner -- true; {rank} 'exit 1'; {rank} true; exit 3", "--name", "outer"
    )
    assert {row["name"]: row["state"] for row in recorded.listed()} == {"inner": "succeeded", "outer": "failed"}
    assert [part["status"] for part in recorded.saved("outer")["run.json"]["parts"]] == [3, 0]
    assert done.stderr.count(b"recorded as") == 1


def test_a_listing_leaves_the_order_of_the_runs_alone(recorded):
    for name in "abc":
        recorded.shell("true", "--name", name)
    assert recorded.listed() == recorded.listed() and recorded.saved("last")["run.json"]["name"] == "c"
