"""`inquest.diagnose` and its report."""

import importlib
import os
from pathlib import Path

import pytest
from program import BINARY, ENVIRONMENT, ROOT, diagnose, run

EXAMPLE = ROOT / "examples" / "gpu-fell-off-the-bus"


@pytest.fixture
def inquest(monkeypatch, tmp_path):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in {**ENVIRONMENT, "INQUEST_BINARY": BINARY, "INQUEST_STATE_DIR": str(tmp_path / "state")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(ROOT / "python")
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("inquest")


def test_the_report_is_the_commands(inquest, monkeypatch):
    monkeypatch.setenv("INQUEST_FAIL_ON", "hardware")
    report = inquest.diagnose(EXAMPLE)
    assert (report.domain, report.cause, report.rank, report.node) == ("hardware", "gpu_lost", 13, "gpu-004")
    assert (report.data, report["verdict"]["device"]) == (diagnose(EXAMPLE), report.device)
    assert f"{report}\n" == run("diagnose", EXAMPLE).stdout.decode()


def test_several_targets(inquest):
    assert inquest.diagnose(*EXAMPLE.iterdir()).confidence == "confirmed"


@pytest.mark.parametrize("target", [Path("job/train"), "--help"])
def test_a_path_is_not_a_kind_or_a_flag(inquest, target):
    Path(target).parent.mkdir(exist_ok=True)
    Path(target).write_text("KeyError: 1\n")
    assert inquest.diagnose(target).cause == "exception"


def test_log_text_stays_text_in_a_notebook(inquest):
    Path("job.log").write_text("ValueError: </pre><b>bold</b> ````\n")
    report = inquest.diagnose("job.log")
    assert "&lt;/pre&gt;&lt;b&gt;" in report._repr_html_() and "<b>" not in report._repr_html_()
    assert report._repr_markdown_() == f"`````text\n{report}\n`````"


def test_of_several_runs_one_must_be_chosen(inquest):
    sweep = ROOT / "examples" / "sweep"
    last = diagnose(sweep)["reports"][-1]
    with pytest.raises(inquest.InquestError, match="choose one with run="):
        inquest.diagnose(sweep)
    assert inquest.diagnose(sweep, run=last["run"]["id"]).cause == last["verdict"]["cause"]


@pytest.mark.parametrize(
    ("target", "message"),
    [("missing.log", "^missing.log: No such file"), ("run/nothing", "nothing"), (None, "name a target")],
)
def test_an_unusable_target(inquest, target, message):
    with pytest.raises(inquest.InquestError, match=message):
        inquest.diagnose(target)


def test_a_missing_program(inquest, monkeypatch):
    monkeypatch.delenv("INQUEST_BINARY")
    monkeypatch.setenv("PATH", "/no/such/folder")
    with pytest.raises(inquest.InquestError, match="INQUEST_BINARY"):
        inquest.diagnose(EXAMPLE)


def test_the_current_run_has_what_was_just_logged(job):
    job.script("""
        run = inquest.init()
        inquest.log_metrics(7, loss=1)
        now = inquest.diagnose()["run"]
        assert (now["state"], now["last_step"]) == ("running", 7), now
        run.finish()
        assert inquest.diagnose().cause == inquest.diagnose(run).cause == "healthy"
    """)


def test_a_cell_that_failed(job):
    done = job.script("""
        import code

        notebook = code.InteractiveInterpreter(globals())
        for cell in ["run = inquest.init()", "{}['labels']", "print(inquest.diagnose().title)"]:
            notebook.runsource(cell)
    """)
    assert done.stdout == "KeyError\n"
