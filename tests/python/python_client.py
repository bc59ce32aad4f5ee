"""Scripts that use the Python client, and what the real recorder kept of them."""

import subprocess
import sys
import textwrap

from program import BINARY, ENVIRONMENT, ROOT
from recorded import Recorded

IMPORTS = "import contextlib, inquest, multiprocessing, os, pathlib, signal, sys, threading, time\n"
CLIENT = {"PYTHONPATH": str(ROOT / "python"), "INQUEST_BINARY": BINARY, "GLOO_SOCKET_IFNAME": "lo"}


class Job(Recorded):
    def launch(self, *command, check=True, **env):
        """Returns once the recorder has ended too, since that holds the same standard error."""
        done = subprocess.run(
            list(map(str, command)),
            env=ENVIRONMENT | self.variables | CLIENT | env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=180,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def script(self, code, python=sys.executable, wrapper=(), **options):
        (self.folder / "train.py").write_text(IMPORTS + textwrap.dedent(code))
        return self.launch(*wrapper, python, "train.py", **options)

    def row(self):
        (only,) = self.listed()
        return only

    def params(self):
        return self.saved()["run.json"]["facts"]["params"]

    def marks(self, kind):
        return [mark for mark in self.saved()["run.json"]["marks"] if mark["kind"] == kind]

    def ranges(self):
        """The least and the greatest value of each metric, over all ranks."""
        values = {}
        for series in self.saved()["usage.json"]["series"]:
            values.setdefault(series["metric"], []).extend(value for point in series["points"] for value in point[2:])
        return {metric: (min(seen), max(seen)) for metric, seen in values.items()}
