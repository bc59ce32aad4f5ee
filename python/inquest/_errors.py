"""How trouble reaches the user: an exception from `diagnose`, and never more than a warning from the rest."""

from __future__ import annotations

import logging

_warned: set[str] = set()


class InquestError(Exception):
    """The program could not be run, or could not use what it was given."""


def warn_once(topic: str, text: str) -> None:
    # A filter can turn `warnings.warn` into an exception; a log record stays one.
    if topic not in _warned:
        _warned.add(topic)
        logging.getLogger("inquest").warning("inquest: %s", text)
