"""The guides' first steps, among the files of dist/."""

import re
import subprocess

import pytest
from conda_tools import need, tools_python
from markdown_page import Page
from packaged import VERSION, package
from program import ENVIRONMENT


@pytest.fixture
def downloads(tmp_path):
    for file in package("SHA256SUMS").parent.iterdir():
        (tmp_path / file.name).symlink_to(file)
    return tmp_path


def test_the_slurm_admins_patterns_each_match_one_package(downloads):
    (commands,) = Page("docs/guides/slurm.md").texts_in("1. Install", "sh")
    assert [len(list(downloads.glob(name))) for name in re.findall(r"install \./(\S+)", commands)] == [1, 1]


@pytest.mark.parametrize(("way", "prefix"), [(0, "venv"), (1, ".local")], ids=["wheel", "tarball"])
def test_the_ml_engineers_ways_to_install(downloads, way, prefix):
    if prefix == "venv":
        need("ensurepip")
        subprocess.run([tools_python(), "-m", "venv", downloads / "venv"], check=True, timeout=120)
    variables = {"HOME": str(downloads), "PATH": f"{downloads}/venv/bin:/usr/bin:/bin", "PIP_NO_INDEX": "1"}
    commands = Page("docs/guides/ml-engineer.md").texts_in("Install", "sh")[way]
    script = commands + "command -v inquest; inquest --version"
    said = subprocess.check_output(["bash", "-ec", script], cwd=downloads, env=ENVIRONMENT | variables, timeout=120)
    assert said.decode().endswith(f"{downloads}/{prefix}/bin/inquest\ninquest {VERSION}\n")
