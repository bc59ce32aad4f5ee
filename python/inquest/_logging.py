"""The calls of a training loop. Each only appends to a queue."""

from __future__ import annotations

import os
import time
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, SupportsFloat, SupportsInt

from ._current import sender
from ._messages import MAX_NAME_LENGTH, MAX_TEXT_LENGTH, warn_of_value
from ._values import capture

_innermost: ContextVar[Phase | None] = ContextVar("inquest_phase", default=None)


def log_metrics(step: SupportsInt | None = None, **values: SupportsFloat | None) -> None:
    """Record numbers, or tensors of one element, at a step.

    `loss`, `step_time`, `examples_per_second` and `input_wait` are analysed, with times in seconds; any other name
    gets a chart. Without `step_time`, the time between steps stands for it.
    """
    queue = sender()
    if queue:
        captured = {name: _captured(name, value) for name, value in values.items()}
        queue.put({"type": "metrics", "time": time.time(), "step": _captured("step", step), "values": captured})


def log_checkpoint(path: str | os.PathLike[str], step: SupportsInt | None = None) -> None:
    """Record that a checkpoint is complete, so that a diagnosis can say where to resume."""
    queue = sender()
    if queue:
        try:
            text = os.fsdecode(path)[:MAX_TEXT_LENGTH]
        except Exception as error:
            warn_of_value("the checkpoint", error)
            return
        queue.put({"type": "checkpoint", "time": time.time(), "path": text, "step": _captured("step", step)})


def phase(name: str) -> AbstractContextManager[None]:
    """Time a block. "data", "compute" and "checkpoint" are analysed; any other name gets a chart.

    A phase's own time leaves out the phases nested in it. So `phase("sync")` around a collective keeps the wait for
    other ranks out of this rank's "compute".
    """
    return Phase(name)


class Phase:
    __slots__ = ("_nested_seconds", "_outer", "_start", "name")

    def __init__(self, name: str | None) -> None:
        self.name = name

    def __enter__(self) -> None:
        self._outer = _innermost.get()
        _innermost.set(self)
        self._nested_seconds = 0.0
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self) -> float:
        """Returns its seconds. One with no name is not recorded."""
        seconds = time.perf_counter() - self._start
        _innermost.set(self._outer)
        if self._outer is not None:
            self._outer._nested_seconds += seconds
        queue = sender()
        if queue and self.name is not None:
            queue.put(
                {
                    "type": "phase",
                    "time": time.time() - seconds,
                    "name": str(self.name)[:MAX_NAME_LENGTH],
                    "seconds": seconds,
                    "own_seconds": max(0.0, seconds - self._nested_seconds),
                }
            )
        return seconds


def _captured(name: str, value: object) -> Any:
    try:
        return capture(value)
    except Exception as error:
        warn_of_value(name, error)
        return None
