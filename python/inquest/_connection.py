"""A socket to the recorder."""

from __future__ import annotations

import contextlib
import json
import socket

from ._messages import run_id_in

GREETING_SECONDS = 10


class Connection:
    def __init__(self, name: str) -> None:
        self._name = name
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._received = b""
        self.run_id: str | None = None

    def open(self) -> None:
        self._socket.settimeout(GREETING_SECONDS)
        self._socket.connect("\0" + self._name)
        while b"\n" not in self._received:
            self._receive(0)
        greeting, self._received = self._received.split(b"\n", 1)
        self._socket.settimeout(None)
        self.run_id = run_id_in(greeting)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data, socket.MSG_NOSIGNAL)

    def received_types(self) -> list[str]:
        """The types of the messages that have come, without waiting for any."""
        # That the recorder has gone is no loss until there is more to send.
        with contextlib.suppress(BlockingIOError, ConnectionError):
            self._receive(socket.MSG_DONTWAIT)
        *lines, self._received = self._received.split(b"\n")
        return [json.loads(line).get("type") for line in lines]

    def interrupt(self) -> None:
        """Ends a `send` that is waiting in another thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.close()

    def _receive(self, flags: int) -> None:
        data = self._socket.recv(4096, flags)
        if not data:
            raise ConnectionError("it closed the connection")
        self._received += data
