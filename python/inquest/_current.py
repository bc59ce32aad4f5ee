"""The one session of this process, through its start, forks and exit."""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import os
import sys
import threading

from ._config import flatten
from ._connection import Connection
from ._errors import warn_once
from ._identity import Identity
from ._sender import Sender
from ._session import ID_VARIABLE, SOCKET_VARIABLE, OwnSession, Session, connect

session: Session | None = None
_last_run_id: str | None = None
# Whether a logging call should look for a run. It looks once, so that outside of one it costs almost nothing.
_may_join = True
_is_initialised = False
_lock = threading.RLock()


def sender() -> Sender | None:
    """Where to log, if anywhere. It never waits."""
    current = session
    if current is None and _may_join:
        current = _join_in_background()
    return current.sender if current else None


def start(identity: Identity) -> Session | None:
    global _is_initialised, _last_run_id, _may_join
    with _lock:
        _may_join = False
        finish(session, None)
        _is_initialised, _last_run_id = True, None
        try:
            _last_run_id = _adopt(_join(identity) or OwnSession(identity)).sender.connection.run_id
        except Exception as error:
            warn_once("recorder", f"this run is not recorded: {error}")
        return session


def is_initialised() -> bool:
    return _is_initialised


def add_config(defaults: object) -> None:
    """Keys that the user gave stay as they are."""
    current = sender()
    if current:
        given = current.identity.config
        added = {key: value for key, value in flatten(defaults).items() if key not in given}
        current.identity = dataclasses.replace(current.identity, config={**given, **added})


def run_id() -> str | None:
    """Of the current run, or else the last."""
    return _last_run_id or os.environ.get(ID_VARIABLE)


def finish(which: Session | None, error: BaseException | None) -> None:
    global session, _is_initialised
    with _lock:
        if which is not None and which is session:
            session, _is_initialised = None, False
            which.finish(error)


def _join(identity: Identity) -> Session | None:
    name = os.environ.get(SOCKET_VARIABLE)
    # A rank on another node inherits the name of a socket that is not there.
    with contextlib.suppress(OSError):
        return Session(connect(name), identity) if name else None
    return None


def _join_in_background() -> Session | None:
    global _may_join
    if not _lock.acquire(blocking=False):
        return None
    try:
        name = os.environ.get(SOCKET_VARIABLE) if _may_join else None
        _may_join = False
        if name:
            _adopt(Session(Connection(name), Identity()))
    except Exception as error:
        warn_once("recorder", f"this run is not recorded: {error}")
    finally:
        _lock.release()
    return session


def _adopt(new: Session) -> Session:
    global session
    session = new
    # A child of multiprocessing leaves by `os._exit`, past the exit handlers but not its own finalizers.
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():
        from multiprocessing.util import Finalize

        Finalize(None, _finish_at_exit, exitpriority=-100)
    return new


def _finish_at_exit() -> None:
    global session, _may_join
    last, session, _may_join = session, None, False
    if last:
        last.finish_at_exit()


def _reset_in_child() -> None:
    global session, _is_initialised, _lock, _may_join
    inherited, session = session, None
    _lock, _is_initialised, _may_join = threading.RLock(), False, True
    if inherited:
        inherited.leave_to_parent()


atexit.register(_finish_at_exit)
os.register_at_fork(after_in_child=_reset_in_child)
