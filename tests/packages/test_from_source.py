"""Installing from a checkout. The program under test stands in for a second compile, which takes minutes."""

import json
import subprocess
from pathlib import Path

from conda_tools import need, tools_python
from program import BINARY, ENVIRONMENT, ROOT


def cause_by(*command):
    example = ROOT / "examples" / "gpu-fell-off-the-bus"
    report = subprocess.check_output([*command, "--format=json", example], env=ENVIRONMENT, cwd="/", timeout=60)
    return json.loads(report)["verdict"]["cause"]


def test_cmake_installs_the_command_and_the_plugin(tmp_path):
    folder = Path(BINARY).parent
    if not (folder / "cmake_install.cmake").exists():
        folder = tmp_path / "build"
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, f"-DINQUEST_PREBUILT={BINARY}"], check=True, timeout=120)
    subprocess.run(["cmake", "--install", folder, "--prefix", tmp_path], check=True, timeout=120)
    assert cause_by(tmp_path / "bin/inquest", "diagnose") == cause_by(tmp_path / "bin/kubectl-inquest") == "gpu_lost"


def test_pip_installs_from_git(tmp_path):
    need("scikit_build_core", "pip")
    options = [
        "--no-index",
        "--no-build-isolation",
        f"--prefix={tmp_path}",
        f"-Ccmake.define.INQUEST_PREBUILT={BINARY}",
    ]
    subprocess.run([tools_python(), "-m", "pip", "install", *options, f"git+{ROOT.as_uri()}"], check=True, timeout=300)
    assert cause_by(tmp_path / "bin/inquest", "diagnose") == "gpu_lost"
    assert list(tmp_path.glob("lib/*/site-packages/inquest/__init__.py"))
