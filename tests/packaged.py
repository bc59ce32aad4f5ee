"""What scripts/package has built."""

import os
import re
from pathlib import Path

import pytest
from program import ROOT

DIST = Path(os.environ.get("INQUEST_TEST_DIST", ROOT / "dist"))
VERSION = re.search(r"project\(inquest VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def package(name):
    if not (DIST / name).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{DIST / name} is missing: run scripts/package")
    return DIST / name
