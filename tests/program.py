"""Runs the built program as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("INQUEST_TEST_BINARY", str(ROOT / "build" / "inquest"))
# An empty configuration keeps Slurm's commands away from this machine's own cluster.
ENVIRONMENT = {"PATH": os.environ["PATH"], "TZ": "UTC", "SLURM_CONF": "/dev/null"}
ENVIRONMENT |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}

ECC_LOG = b"step 9 loss 2.0\n[rank3]: RuntimeError: CUDA error: uncorrectable ECC error encountered\n"
KEY_ERROR_LOG = b'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\nKeyError: 1\n'


def forbid_other_fields(schema):
    """The published schema leaves room for later fields; today's output must have none that it lacks."""
    if isinstance(schema, list):
        return [forbid_other_fields(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: forbid_other_fields(value) for key, value in schema.items()}
    return {**closed, "additionalProperties": False} if schema.get("type") == "object" else closed


SCHEMA = json.loads((ROOT / "docs" / "schema" / "report.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(forbid_other_fields(SCHEMA))


def run(*arguments, stdin=b"", env=None, **options):
    command = [BINARY, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, timeout=120, env={**ENVIRONMENT, **(env or {})}, **options
    )


def diagnose(*arguments, **options):
    """The report, which must be valid and all that was printed."""
    done = run("diagnose", "--format", "json", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    report = json.loads(done.stdout)
    VALIDATOR.validate(report)
    return report


def refusal(*arguments, **options):
    """The message of a command that must exit 2 with no result."""
    done = run(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, b"")
    return done.stderr.decode()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def gaps_of(report):
    return {gap["what"]: gap["why"] for gap in report["gaps"]}


def case_folders():
    return sorted(path.parent for path in (ROOT / "tests" / "cases").rglob("expected.json"))


def copy_case(case, folder):
    return shutil.copytree(case, folder, ignore=shutil.ignore_patterns("expected.json"))
