"""What a stalled process can tell about itself."""

from __future__ import annotations

import os
import sys
import threading
import traceback

from ._messages import Message, text_messages


def dump_messages() -> list[Message]:
    return text_messages(_stacks(), type="file", name="stacks") + text_messages(_flight(), type="file", name="flight")


def _stacks() -> str:
    names = {thread.ident: thread.name for thread in threading.enumerate()}
    return "".join(
        f"Stack of thread {names.get(ident, ident)} in process {os.getpid()}, innermost call last:\n"
        + "".join(traceback.format_stack(frame))
        + "\n"
        for ident, frame in sys._current_frames().items()
        if ident != threading.get_ident()
    )


def _flight() -> str:
    """NCCL and the other backends each have a flight recorder. The longer dump is the one in use."""
    c10d = sys.modules.get("torch._C._distributed_c10d")
    dumps = [""]
    for function in ("_dump_nccl_trace_json", "_dump_fr_trace_json"):
        try:
            dumps.append(getattr(c10d, function)().decode(errors="replace"))
        except Exception:
            continue  # These are private to PyTorch, and depend on its version and build.
    return max(dumps, key=len)
