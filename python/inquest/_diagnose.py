"""`inquest diagnose`, from Python."""

from __future__ import annotations

import json
import os
import subprocess

from . import _current
from ._binary import find_binary
from ._errors import InquestError
from ._report import Report, make_report
from ._run import Run


def diagnose(
    target: str | os.PathLike[str] | Run | None = None, *more: str | os.PathLike[str], run: str | None = None
) -> Report:
    """Say why a run failed, stalled or slowed.

    Args:
        target: What the command takes: a file, a folder, "slurm/4182", "job/train" or "run/ID". A `Path` is always a
            path. By default, the current run of this process or else its last.
        more: Further evidence of the same run, such as a kernel log.
        run: Which to report on, when the evidence holds several runs.

    Raises:
        InquestError: The program is missing, or cannot use the target.
    """
    arguments = [*(["--run", run] if run is not None else []), "--", *map(_argument, (target, *more))]
    session = _current.session
    if session:
        session.flush()
    data = json.loads(_output("json", arguments))
    if "reports" in data:
        ids = ", ".join(str(report["run"]["id"]) for report in data["reports"][:10])
        raise InquestError(f"this holds {len(data['reports'])} runs; choose one with run=, such as: {ids}")
    return make_report(data, _output("text", arguments))


def _argument(target: str | os.PathLike[str] | Run | None) -> str:
    if isinstance(target, str):
        return target
    if isinstance(target, os.PathLike):
        return os.path.join(os.curdir, target)
    if target is not None and not isinstance(target, Run):
        raise TypeError(f"a target is a string, a path or a Run, not a {type(target).__name__}")
    run_id = _current.run_id() if target is None else target.id
    if run_id is None:
        raise InquestError("no run was recorded here: name a target, or call inquest.init() first")
    return f"run/{run_id}"


def _output(form: str, arguments: list[str]) -> str:
    command = [find_binary(), "diagnose", "--format", form, *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except (OSError, ValueError) as error:
        raise InquestError(f"cannot run {command[0]}: {error}") from error
    # Status 1 comes with a report: the verdict is in INQUEST_FAIL_ON.
    if done.returncode not in (0, 1) or not done.stdout:
        message = done.stderr.decode(errors="replace").strip().removeprefix("inquest: ")
        raise InquestError(message or f"{command[0]} ended with status {done.returncode}")
    return done.stdout.decode(errors="replace")
