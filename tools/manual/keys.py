"""The keys of the settings file, which the program lists when it meets one that it does not know."""

import re
import tempfile
from pathlib import Path

from .program import Program


def setting_keys(program: Program) -> list[str]:
    """Such as hook.mode. A list's items have theirs after [], as in serve.tokens[].scope."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "config.yaml")

        def keys_under(parent: str) -> list[str]:
            file.write_text(f"{parent}: {{no_such_key: 1}}" if parent else "no_such_key: 1")
            listed = re.search(r"the keys here are (.*)", program.run("config", "check", str(file)).stderr)
            return listed[1].split(", ") if listed else []

        keys = []
        for top in keys_under(""):
            members = [f"{top}.{key}" for key in keys_under(top)] if top != "nodes" else []
            for key in members or [top]:
                keys += [key, *(f"{key}[].{item}" for item in keys_under(key))]
        return sorted(keys)
