"""The wheel, built around the program under test and installed in an empty environment."""

import json
import re
import subprocess

import pytest
from conda_tools import need, tools_python
from program import BINARY, ENVIRONMENT, ROOT, run


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    need("build", "scikit_build_core", "pip")
    folder = tmp_path_factory.mktemp("wheel")
    command = [tools_python(), "-m", "build", "--wheel", "--no-isolation", f"--outdir={folder}", ROOT]
    subprocess.run([*command, f"-Ccmake.define.INQUEST_PREBUILT={BINARY}"], check=True, timeout=300)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def prefix(wheel):
    folder = wheel.parent / "environment"
    subprocess.run([tools_python(), "-m", "venv", "--without-pip", folder], check=True, timeout=60)
    pip = [tools_python(), "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--no-index", wheel], check=True, timeout=120)
    return folder


def output_of(*command, **env):
    return subprocess.check_output(command, env={**ENVIRONMENT, **env}, text=True, timeout=60)


def test_it_has_the_programs_version_and_serves_any_python(wheel):
    version = re.search(r"\d+\.\d+\.\d+", run("--version").stdout.decode()).group()
    assert wheel.name.startswith(f"inquest-{version}-py3-none-linux_")


def test_it_is_typed(prefix):
    assert list(prefix.glob("lib/*/site-packages/inquest/py.typed"))


@pytest.mark.parametrize("command", [["bin/inquest"], ["bin/python", "-m", "inquest"]])
def test_the_command(prefix, command):
    example = ROOT / "examples" / "gpu-fell-off-the-bus"
    report = json.loads(output_of(prefix / command[0], *command[1:], "diagnose", "--format", "json", example))
    assert report["verdict"]["cause"] == "gpu_lost"


def test_the_package_finds_the_program_off_the_path(prefix, tmp_path):
    code = "import inquest; inquest.init(); inquest.finish(); print(inquest.diagnose().cause)"
    assert output_of(prefix / "bin/python", "-c", code, INQUEST_STATE_DIR=str(tmp_path)) == "healthy\n"
