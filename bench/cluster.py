"""Runs a benchmark inside a Kubernetes test bed of its own."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

TESTBED = Path(__file__).resolve().parent.parent / "tests/testbed/kubernetes.sh"


def run_in_cluster(shape: dict[str, str], without: Iterable[str] = ()) -> int:
    """Starts this program again in the cluster's network, with --inside and the test bed's folder."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="inquest-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        variables = os.environ | {f"K8S_TESTBED_{name}": value for name, value in {"DIR": folder, **shape}.items()}

        def bed(*words: str) -> int:
            output = None if words[0] == "exec" else subprocess.DEVNULL
            return subprocess.call([TESTBED, *words], stdout=output, env=variables)

        steps = [["install"], ["up"], *(["signal", part, "KILL"] for part in without)]
        steps.append(["exec", sys.executable, "-u", *sys.argv, "--inside", folder])
        try:
            return int(any(bed(*step) for step in steps))
        finally:
            bed("down")
