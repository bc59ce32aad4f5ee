"""Starting and ending a run."""

from __future__ import annotations

import operator
import sys
from types import TracebackType

from . import _current
from ._config import flatten
from ._identity import Identity
from ._messages import MAX_NAME_LENGTH
from ._session import Session


class Run:
    """What `init` returns. As a context manager, it finishes the run with the block's outcome."""

    def __init__(self, session: Session | None) -> None:
        self._session = session

    @property
    def id(self) -> str | None:
        """As in `inquest diagnose run/ID`. None if no recorder could be started."""
        return self._session.sender.connection.run_id if self._session else None

    def finish(self) -> None:
        """As `inquest.finish`. It does nothing once this run is finished, or in a forked child."""
        _current.finish(self._session, sys.exc_info()[1])

    def __enter__(self) -> Run:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        _current.finish(self._session, error)

    def __repr__(self) -> str:
        return f"<inquest.Run {self.id or '(not recorded)'}>"


def init(
    project: str | None = None,
    name: str | None = None,
    config: object = None,
    collect_resources: bool = True,
    stage: int | None = None,
) -> Run:
    """Join the run that this process is part of, or start one. If neither works, it warns, and logging does nothing.

    Args:
        project: Groups runs in `inquest runs` and on the dashboard.
        name: The run's name.
        config: A mapping, an `argparse.Namespace` or a dataclass, which may be nested.
        collect_resources: Whether to sample the GPUs and the host.
        stage: This rank's pipeline stage. Its compute time is compared only with others of that stage.
    """
    identity = Identity(
        project=_label(project),
        name=_label(name),
        config=flatten(config),
        resources=bool(collect_resources),
        stage=None if stage is None else operator.index(stage),
    )
    return Run(_current.start(identity))


def finish() -> None:
    """Save what was logged, and end the run if this process started it. Exit does the same.

    Called while an exception is being handled, as from `finally`, it ends the run as failed.
    """
    _current.finish(_current.session, sys.exc_info()[1])


def _label(value: object) -> str | None:
    return None if value is None else str(value)[: 2 * MAX_NAME_LENGTH]
