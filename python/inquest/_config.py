"""A run's configuration as flat text."""

from __future__ import annotations

import argparse
import dataclasses
import json
import types
from collections.abc import Iterator, Mapping

from ._errors import warn_once

MAX_KEYS = 500
MAX_KEY_LENGTH = 200
MAX_VALUE_LENGTH = 1000
MAX_DEPTH = 8
MAX_BYTES = 56_000


def flatten(config: object) -> dict[str, str]:
    """Nested keys are joined with dots."""
    flat: dict[str, str] = {}
    try:
        if config is not None and _fields(config) is None:
            raise TypeError(f"a {type(config).__name__} is not a mapping, a namespace or a dataclass")
        for key, value in _leaves(config, "", 0):
            flat[key[:MAX_KEY_LENGTH]] = value[:MAX_VALUE_LENGTH]
            if len(flat) > MAX_KEYS:
                break
    except Exception as error:
        warn_once("config", f"the config is not recorded in full: {error}")
    return flat


def fit(config: Mapping[str, str]) -> dict[str, str]:
    """The first keys, as many as one message holds."""
    kept: dict[str, str] = {}
    size = 0
    for key, value in config.items():
        size += len(json.dumps([key, value]))
        if len(kept) == MAX_KEYS or size > MAX_BYTES:
            warn_once("config", f"the config is too large; its first {len(kept)} keys are recorded")
            break
        kept[key] = value
    return kept


def _fields(value: object) -> Mapping[object, object] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, (argparse.Namespace, types.SimpleNamespace)):
        return {name: field for name, field in vars(value).items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return None


def _leaves(config: object, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in (_fields(config) or {}).items():
        if _fields(value) is None:
            yield f"{prefix}{key}", str(value)
        elif depth < MAX_DEPTH:
            yield from _leaves(value, f"{prefix}{key}.", depth + 1)
