"""A recorder of the process's own, for a run that `inquest run` did not start."""

from __future__ import annotations

import contextlib
import os
import selectors
import subprocess

from ._binary import find_binary
from ._errors import InquestError
from ._identity import Identity

START_SECONDS = 20
STOP_SECONDS = 3


class Recorder:
    """It ends when its standard input closes, so it cannot outlive this process for long."""

    def __init__(self, identity: Identity) -> None:
        self.socket_name = f"inquest-{os.urandom(16).hex()}"
        command = [find_binary(), "record", "--pid", str(os.getpid()), "--socket", self.socket_name]
        command += [f"--project={identity.project}"] if identity.project else []
        command += [f"--name={identity.name}"] if identity.name else []
        command += [] if identity.resources else ["--no-resources"]
        # In a session of its own, it survives the Ctrl-C that it has to record.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        )

    def wait_until_listening(self) -> None:
        assert self._process.stdout is not None
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            if not selector.select(START_SECONDS):
                raise InquestError(f"the recorder did not start in {START_SECONDS} s")
        if not self._process.stdout.read(4096):
            raise InquestError("the recorder ended as it started")

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        self.release()

    def release(self) -> None:
        """Closes this process's ends of the pipes. In a forked child that leaves the recorder running."""
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe is not None:
                with contextlib.suppress(OSError):
                    pipe.close()
        self._process.poll()
