"""The queue that training writes to, and the thread that empties it."""

from __future__ import annotations

import threading
import time
from collections import deque

from ._connection import Connection
from ._dumps import dump_messages
from ._errors import warn_once
from ._identity import Identity, launcher_rank, torch_rank
from ._messages import Message, encode, is_ready

MAX_QUEUED = 50_000
MESSAGES_PER_WRITE = 500
SEND_SECONDS = 0.2
ANSWER_SECONDS = 0.02
# The longest that `flush` and `close` wait for the recorder.
PATIENCE_SECONDS = 2.0
# After this long, a message goes without the values that its device has not computed.
DEVICE_SECONDS = 10.0
DEVICE_SECONDS_AT_END = 1.0


class Sender:
    def __init__(self, connection: Connection, identity: Identity) -> None:
        self.connection = connection
        self.identity = identity
        self._introduced: tuple[Identity, int | None] | None = None
        self._rank = launcher_rank()
        self._queue: deque[Message] = deque()
        self._capacity = MAX_QUEUED
        self._dropped = 0
        self._flushes: deque[threading.Event] = deque()
        self._unanswered_flushes: deque[threading.Event] = deque()
        self._last_messages: list[Message] | None = None
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, name="inquest", daemon=True)
        self._thread.start()

    def put(self, message: Message) -> None:
        """Takes no lock, so it is also safe in a signal handler."""
        if len(self._queue) < self._capacity:
            self._queue.append(message)
        else:
            self._dropped += 1

    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def flush(self) -> None:
        """Waits until the recorder has saved what was logged."""
        if self.is_alive():
            done = threading.Event()
            self._flushes.append(done)
            self._wake.set()
            done.wait(PATIENCE_SECONDS)

    def close(self, last_messages: list[Message]) -> None:
        self._last_messages = last_messages
        self._wake.set()
        self._thread.join(PATIENCE_SECONDS)
        if self.is_alive():
            self._give_up("it does not answer")
            self.connection.interrupt()
        elif self._dropped and self._capacity:
            warn_once("dropped", f"{self._dropped:,} records were dropped: they came faster than they could be saved")

    def _work(self) -> None:
        try:
            if self.connection.run_id is None:
                self.connection.open()
            while self._last_messages is None:
                self._serve()
                self._wake.wait(ANSWER_SECONDS if self._unanswered_flushes else SEND_SECONDS)
                self._wake.clear()
            self._finish(self._last_messages)
        except Exception as error:
            self._give_up(error)
        finally:
            self.connection.close()

    def _serve(self) -> None:
        flushes = [self._flushes.popleft() for _ in range(len(self._flushes))]
        self._send_queued(time.time() - DEVICE_SECONDS)
        self._send([{"type": "flush"} for _ in flushes])
        self._unanswered_flushes.extend(flushes)
        for kind in self.connection.received_types():
            if kind == "dump":
                self._send(dump_messages())
            elif kind == "flushed" and self._unanswered_flushes:
                self._unanswered_flushes.popleft().set()

    def _finish(self, last_messages: list[Message]) -> None:
        deadline = time.monotonic() + DEVICE_SECONDS_AT_END
        while not self._send_queued(0) and time.monotonic() < deadline:
            time.sleep(0.01)
        self._send_queued(float("inf"))
        self._send(last_messages)

    def _send_queued(self, overdue: float) -> bool:
        """Stops, and says False, at a message that waits for its device and was logged after `overdue`."""
        self._introduce()
        batch: list[Message] = []
        ready = True
        for _ in range(len(self._queue)):
            ready = is_ready(self._queue[0]) or self._queue[0]["time"] < overdue
            if not ready:
                break
            batch.append(self._queue.popleft())
            if len(batch) == MESSAGES_PER_WRITE:
                self._send(batch)
                batch = []
        self._send(batch)
        return ready

    def _introduce(self) -> None:
        """Again whenever there is news: a script may log before `init`, or call it before it has a rank."""
        rank = torch_rank()
        if rank is not None:
            self._rank = rank
        current = (self.identity, self._rank)
        if current != self._introduced:
            self._send([current[0].hello(current[1])])
            self._introduced = current

    def _send(self, messages: list[Message]) -> None:
        if messages:
            self.connection.send(b"".join(map(encode, messages)))

    def _give_up(self, why: object) -> None:
        self._capacity = 0
        self._queue.clear()
        warn_once("recorder", f"lost the recorder, so the rest of this run is not recorded: {why}")
