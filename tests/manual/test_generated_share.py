"""The man pages under man, the completions in real shells, and the commented settings file."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys

import pytest
from program import BINARY, ENVIRONMENT, ROOT, run, write_files

CONFIG = (ROOT / "deploy/config/config.yaml").read_text()
SETTING_LINES = re.findall(r"^#(\S.*)", CONFIG, re.MULTILINE)
BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"


def need(program):
    if not shutil.which(program, os.F_OK):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    folder = tmp_path_factory.mktemp("share")
    subprocess.run([sys.executable, "-m", "tools.manual", "share", "--inquest", BINARY, folder], cwd=ROOT, check=True)
    return folder


def man(share, *page):
    need("man")
    environment = {**ENVIRONMENT, "MANPATH": str(share / "man"), "MANWIDTH": "120", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(["man", "--warnings", *page], env=environment, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def test_each_command_has_a_page_with_all_its_flags(share):
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout.decode(), re.MULTILINE)
    assert {"diagnose", "serve"} < set(commands)
    main_page = man(share, "inquest")
    for command in commands:
        assert f"inquest-{command}(1)" in main_page
        flags = set(re.findall(r"--[a-z-]+", run(command, "--help").stdout.decode()))
        assert flags <= set(re.findall(r"--[a-z-]+", man(share, f"inquest-{command}")))


def test_examples_can_be_pasted_from_a_page(share):
    assert 'inquest diagnose --fail-on hardware train.log || echo "resubmit elsewhere"' in man(
        share, "inquest-diagnose"
    )
    assert "inquest store backup [FLAGS] FOLDER" in man(share, "inquest-store")


def test_the_settings_page_is_free_of_markdown(share):
    page = man(share, "5", "inquest-config")
    assert re.search(r"agent\.listen\s+Where it serves .*\s+Default: 127\.0\.0\.1:9877", page)
    assert "~/.local/state/inquest" in page and "- hosts: dev[01-04]" in page
    assert not re.search(r"`|]\(|\| ---", page)


class Shell:
    """An interactive shell on a terminal, in which `inquest` prints its arguments."""

    def __init__(self, command, setup, folder):
        self.terminal, far_end = pty.openpty()
        environment = {**ENVIRONMENT, "HOME": str(folder), "TERM": "vt100", "INPUTRC": "/dev/null"}
        streams = dict(stdin=far_end, stdout=far_end, stderr=far_end)
        self.process = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=environment, **streams)
        os.close(far_end)
        self.type(f"""{setup}; PS1='ready''> '; inquest() {{ echo "<<""$*>>"; }}; inquest""")

    def type(self, keys):
        os.write(self.terminal, keys.encode() + b"\n")
        seen = b""
        while not (answer := re.search(rb'<<(?!")(.*)>>\r\n(?s:.*)ready> ', seen)):
            assert select.select([self.terminal], [], [], 120)[0], seen
            seen += os.read(self.terminal, 65536)
        return answer[1].decode()


@pytest.fixture(scope="module", params=["bash", "bash with bash-completion", "zsh"])
def shell(request, share, tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("home"), {"train.log": b"", "site.yaml": b"", "site-rules/a": b""})
    bash = ["bash", "--norc", "--noprofile"]
    needed, command, setup = {
        "bash": ("bash", bash, f". {share}/bash-completion/completions/inquest"),
        "bash with bash-completion": (BASH_COMPLETION, bash, f"XDG_DATA_DIRS={share}; . {BASH_COMPLETION}"),
        "zsh": ("zsh", ["zsh", "-f"], f"fpath+=({share}/zsh/site-functions); autoload compinit; compinit -uD"),
    }[request.param]
    need(needed)
    started = Shell(command, setup, folder)
    yield started
    started.process.kill()
    started.process.wait()
    os.close(started.terminal)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("diag", "diagnose"),
        ("--config site.yaml sus", "--config site.yaml suspects"),
        ("store ba", "store backup"),
        ("store backup --clu", "store backup --cluster"),
        ("diagnose tr", "diagnose train.log"),
        ("diagnose -v site.yaml tr", "diagnose -v site.yaml train.log"),
        ("diagnose -n check --anon", "diagnose -n check --anonymize"),
        ("diagnose --format mark", "diagnose --format markdown"),
        ("diagnose --format=mark", "diagnose --format=markdown"),
        ("diagnose --format=json tr", "diagnose --format=json train.log"),
        ("diagnose --run tr", "diagnose --run tr"),
        ("check --format mark", "check --format mark"),
        ("check --rules si", "check --rules site-rules"),
        ("serve --listen 0.0.0.0:80 --dem", "serve --listen 0.0.0.0:80 --demo"),
        ("run --on-stall k", "run --on-stall kill"),
        ("run -- sha256s", "run -- sha256sum"),
        ("run -q -- cat tr", "run -q -- cat train.log"),
        ("run -- cat --no-res", "run -- cat --no-res"),
    ],
)
def test_completion(shell, typed, completed):
    assert shell.type(f"inquest {typed}\t").rstrip("/") == completed


def check_config(text, folder):
    write_files(folder, {"config.yaml": text.replace("/etc/inquest", str(folder)).encode()})
    shutil.copytree(ROOT / "examples/site-rules", folder / "rules", dirs_exist_ok=True)
    done = run("config", "check", folder / "config.yaml")
    assert (done.returncode, done.stderr) == (0, b""), text


def test_the_shipped_settings_file_sets_nothing(tmp_path):
    assert all(line.startswith("#") for line in CONFIG.splitlines() if line)
    check_config(CONFIG, tmp_path)


def test_any_one_of_its_settings_can_be_uncommented_and_so_can_all(tmp_path):
    assert len(SETTING_LINES) > 30
    for line in SETTING_LINES:
        check_config(CONFIG.replace(f"\n#{line}\n", f"\n{line}\n"), tmp_path)
    check_config("\n".join(SETTING_LINES), tmp_path)
