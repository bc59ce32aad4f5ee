"""The Python that scripts/install-test-tools installs, with PyTorch and the wheel's build tools."""

import os
import subprocess

from fake_node import require


def tools_python():
    python = os.environ.get("INQUEST_TEST_PYTHON")
    assert python, "INQUEST_TEST_PYTHON must name a Python with PyTorch; scripts/test sets it"
    return python


def need(*modules):
    code = f"import importlib.util; raise SystemExit(not all(map(importlib.util.find_spec, {modules})))"
    found = subprocess.run([tools_python(), "-c", code], cwd="/", timeout=60).returncode == 0
    require(found, f"needs {', '.join(modules)}, which scripts/install-test-tools takes from conda-forge")
