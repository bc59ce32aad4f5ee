"""What the trainers' callbacks share."""

from __future__ import annotations

import time
from typing import Any

from . import _current
from ._logging import Phase, log_metrics
from ._run import init


def init_for_callback(project: str | None, name: str | None, config: object, collect_resources: bool) -> None:
    """With no arguments, a callback keeps the run that the script has started."""
    has_arguments = project is not None or name is not None or config is not None or not collect_resources
    if has_arguments or not _current.is_initialised():
        init(project, name, config, collect_resources)


class StepTimer:
    """Cuts training into phases at a trainer's hooks, where what a stretch was is known only as it ends."""

    def __init__(self) -> None:
        self._open: Phase | None = None
        self._step_start = 0.0
        self._input_wait = 0.0

    def start(self) -> None:
        self.stop()
        self._step_start, self._input_wait = time.perf_counter(), 0.0
        self._begin()

    def stop(self) -> None:
        if self._open is not None:
            self._open.end()
            self._open = None

    def lap(self, name: str | None) -> None:
        """Records the time since the last lap under this name, or with None forgets it."""
        if self._open is not None:
            self._open.name = name
            seconds = self._open.end()
            self._input_wait += seconds if name == "data" else 0
            self._begin()

    def log_step(self, step: int, examples: int | None, loss: Any = None) -> None:
        now = time.perf_counter()
        rate = examples / (now - self._step_start) if examples and now > self._step_start else None
        log_metrics(step, loss=loss, examples_per_second=rate, input_wait=self._input_wait)
        self._step_start, self._input_wait = now, 0.0

    def _begin(self) -> None:
        self._open = Phase(None)
        self._open.__enter__()
