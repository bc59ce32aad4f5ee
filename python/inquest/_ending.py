"""How the process is ending, for a recorder that sees neither its output nor its exit status."""

from __future__ import annotations

import functools
import sys
import threading
import traceback
from typing import Any, NoReturn

from ._messages import Message, text_messages


class Ending:
    """Python tells exit handlers nothing of `sys.exit`, so that is wrapped until `close`."""

    def __init__(self) -> None:
        _take_uncaught()
        self._exit_messages: list[Message] | None = None
        self._original_exit = sys.exit

        @functools.wraps(sys.exit)
        def noting_exit(status: Any = None) -> NoReturn:
            if threading.current_thread() is threading.main_thread():
                request = SystemExit(status)
                request.__context__ = sys.exc_info()[1]
                self._exit_messages = end_messages(request)
            self._original_exit(status)

        self._noting_exit = noting_exit
        sys.exit = noting_exit

    def close(self) -> None:
        if sys.exit is self._noting_exit:
            sys.exit = self._original_exit

    def at_exit(self) -> list[Message]:
        is_interactive = hasattr(sys, "ps1")
        error = None if is_interactive else _take_uncaught()
        return self._exit_messages if error is None and self._exit_messages else end_messages(error)

    def new_traceback(self) -> list[Message]:
        """Of the notebook cell that failed last, once."""
        error = _take_uncaught()
        return _traceback_messages(error) if error is not None else []


def end_messages(error: BaseException | None) -> list[Message]:
    if error is None:
        return [_end(0)]
    if isinstance(error, KeyboardInterrupt):
        return [*_traceback_messages(error), _end(130)]
    if not isinstance(error, SystemExit):
        return [*_traceback_messages(error), _end(1)]
    if error.code is None or error.code == 0:
        return [_end(0)]
    # Hydra and Lightning catch what went wrong, and exit from the handler.
    cause = error.__context__
    if isinstance(cause, KeyboardInterrupt):
        return end_messages(cause)
    output = _traceback_messages(cause) if isinstance(cause, Exception) else []
    if isinstance(error.code, int):
        return [*output, _end(error.code % 256)]
    return [*output, *text_messages(f"{error.code}\n", type="output"), _end(1)]


def _take_uncaught() -> BaseException | None:
    """Each one once. The interpreter and IPython both set `last_value`, whichever library owns `sys.excepthook`."""
    error = getattr(sys, "last_value", None)
    if not isinstance(error, BaseException) or "_inquest_taken" in vars(error):
        return None
    # A mark, since a reference would keep its frames and their tensors alive.
    vars(error)["_inquest_taken"] = True
    return error


def _traceback_messages(error: BaseException) -> list[Message]:
    return text_messages("".join(traceback.format_exception(type(error), error, error.__traceback__)), type="output")


def _end(status: int) -> Message:
    return {"type": "end", "status": status}
