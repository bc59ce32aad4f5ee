"""Where the program is."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from ._errors import InquestError


def find_binary() -> str:
    named = os.environ.get("INQUEST_BINARY")
    if named:
        found = shutil.which(named)
        if not found:
            raise InquestError(f"INQUEST_BINARY names {named}, which is not a program")
        return found
    found = shutil.which("inquest", path=os.pathsep.join([*_wheel_folders(), *os.get_exec_path()]))
    if not found:
        raise InquestError("the inquest program is not installed: put it on PATH, or name it in INQUEST_BINARY")
    return found


def _wheel_folders() -> list[str]:
    """Where an installer puts a wheel's programs. A notebook's kernel often lacks that folder on its PATH."""
    packages = Path(__file__).absolute().parent.parent
    if packages.name in ("site-packages", "dist-packages"):
        return [str(packages.parent.parent.parent / "bin")]
    return [str(packages / "bin")]  # pip install --target
