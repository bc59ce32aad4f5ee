"""Slowdowns and stalls planted in a real job of three processes, which log through the Python client."""

import os
import subprocess
from pathlib import Path

import pytest
from program import BINARY, ENVIRONMENT, ROOT
from recorded import Recorded
from served import free_address

SCRIPT = Path(__file__).with_name("train_timed.py")
CULPRIT = 1
WRAPPER = [BINARY, "run", "--"]


@pytest.fixture
def python():
    found = os.environ.get("INQUEST_TEST_PYTHON")
    assert found, "INQUEST_TEST_PYTHON must name a Python with PyTorch; scripts/test sets it"
    return found


@pytest.fixture
def torchrun(python):
    host, port = free_address().split(":")
    return [
        python,
        "-m",
        "torch.distributed.run",
        "--nproc_per_node=3",
        f"--master_addr={host}",
        f"--master_port={port}",
    ]


@pytest.fixture
def recorded(tmp_path):
    client = {"PYTHONPATH": str(ROOT / "python"), "INQUEST_BINARY": BINARY}
    return Recorded(tmp_path, GLOO_SOCKET_IFNAME="lo", TORCH_FR_BUFFER_SIZE="2000", **client)


def launch(recorded, *command):
    env = ENVIRONMENT | recorded.variables
    return subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True, timeout=300)


def causes_of(report):
    return [(slowdown["cause"], slowdown["ranks"]) for slowdown in report["slowdowns"]]


@pytest.mark.parametrize(
    ("trouble", "causes"),
    [
        ("data", [("data_loading", [])]),
        ("checkpoint", [("checkpoint", [])]),
        ("rank", [("slow_rank", [CULPRIT])]),
        ("none", []),
    ],
)
def test_what_slowed_it(recorded, torchrun, trouble, causes):
    done = launch(recorded, *WRAPPER, *torchrun, SCRIPT, trouble, 40)
    report = recorded.report()
    assert (done.returncode, report["verdict"]["cause"], report["run"]["last_step"]) == (0, "healthy", 40), done.stderr
    assert (causes_of(report), report["advisories"]) == (causes, []), report["slowdowns"]


def test_ranks_with_no_wrapper_give_one_run(recorded, torchrun):
    done = launch(recorded, *torchrun, SCRIPT, "none", 2)
    assert (done.returncode, len(recorded.ids()), recorded.report()["run"]["state"]) == (0, 1, "succeeded"), done.stderr
    assert sorted(series["rank"] for series in recorded.series("phase.compute")) == [0, 1, 2]


def test_a_wrapper_for_each_rank_gives_one_run_and_one_diagnosis(recorded, torchrun, python):
    done = launch(recorded, *torchrun, "--no-python", *WRAPPER, python, SCRIPT, "exception", 4)
    headlines = [line for line in done.stderr.splitlines() if line.startswith("inquest> APPLICATION  KeyError")]
    assert (len(recorded.ids()), len(headlines), done.stderr.count("recorded as run/")) == (1, 1, 1), done.stderr
    verdict = recorded.report()["verdict"]
    assert (verdict["cause"], verdict["rank"]) == ("exception", CULPRIT)


def test_a_hung_job_is_dumped_and_ended(recorded, torchrun):
    done = launch(recorded, BINARY, "run", "--on-stall=kill", "--stall-after=2s", "--", *torchrun, SCRIPT, "hung", 12)
    report, saved = recorded.report(), recorded.saved()
    assert done.returncode != 0 and report["run"]["state"] == "failed", done.stderr
    assert (report["verdict"]["rule"], report["verdict"]["rank"]) == ("flight.absent", CULPRIT), done.stderr
    stacks = [text for source, text in sorted(saved.items()) if "stacks-rank-" in source]
    assert ["wait_for_ever" in text for text in stacks] == [False, True, False]
