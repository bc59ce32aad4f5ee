"""The recorder's protocol: one JSON object a line, each under 64 kB."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import Any

from ._errors import warn_once
from ._values import has_arrived

Message = dict[str, Any]

# A character takes up to six bytes in JSON.
MAX_TEXT_LENGTH = 7_500
MAX_NAME_LENGTH = 100
VALUES_PER_LINE = 80

_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def text_messages(text: str, **fields: str) -> list[Message]:
    """In parts that end with a line, unless one line fills a part."""
    messages: list[Message] = []
    start = 0
    while start < len(text):
        limit = start + MAX_TEXT_LENGTH
        end = limit if limit >= len(text) else text.rfind("\n", start, limit) + 1 or limit
        messages.append({**fields, "text": text[start:end]})
        start = end
    return messages


def is_ready(message: Message) -> bool:
    """Whether its device has computed every number in it."""
    return has_arrived(message.get("step")) and all(map(has_arrived, message.get("values", {}).values()))


def encode(message: Message) -> bytes:
    if "step" in message:
        message["step"] = _step(message["step"])
    parts = _split_metrics(message) if message["type"] == "metrics" else [message]
    return "".join([_to_json(part) + "\n" for part in parts]).encode(errors="replace")


def run_id_in(line: bytes) -> str:
    """From the recorder's greeting."""
    return str(json.loads(line)["run"])


def warn_of_value(name: str, error: Exception) -> None:
    warn_once("value", f"{name} is not recorded: {error}")


def _split_metrics(message: Message) -> Iterator[Message]:
    numbers = []
    for name, value in message["values"].items():
        number = _number(name, value)
        if number is not None:
            numbers.append((name[:MAX_NAME_LENGTH], number if math.isfinite(number) else str(number)))
    for at in range(0, len(numbers) or 1, VALUES_PER_LINE):
        yield {**message, "values": dict(numbers[at : at + VALUES_PER_LINE])}


def _number(name: str, captured: Any) -> float | None:
    try:
        return float(captured) if captured is not None and has_arrived(captured) else None
    except Exception as error:
        warn_of_value(name, error)
        return None


def _step(captured: Any) -> int | None:
    number = _number("step", captured)
    return int(number) if number is not None and 0 <= number < 2**63 else None
