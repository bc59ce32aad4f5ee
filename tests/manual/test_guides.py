"""What the manual tells people to type works, and gives the output that it shows."""

import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from fake_node import wait_for
from markdown_page import Page, shows
from program import BINARY, ENVIRONMENT, ROOT, run
from served import free_address

from tools.manual.commands import read_commands
from tools.manual.program import Program

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Followed in tests/packages and tests/slurm, since they need the packages or a cluster.
FOLLOWED_ELSEWHERE = {"Install", "Ask the scheduler", "Retry"}
# How the YAML starts that is for another program, or is only an item of a list.
OTHER_YAML = re.compile(r"(apiVersion|metadata|scrape_configs|receivers|instances):|# values\.yaml|- ")
HIDDEN_COMMAND = "record"
# `inquest`, or a path to it, where a shell or a launcher takes a command.
INVOCATION = re.compile(
    r"(?:^|[|;&(=] ?|\b(?:srun|sudo|kubectl) |--no-python )(?:\$ )?(?:\w+=\S+ )*(?:(?:\S*bin|scripts|build)/)?inquest (.*)"
)

each_page = pytest.mark.parametrize(
    "page", [Page(path) for path in PAGES], ids=lambda page: str(page.path.relative_to(ROOT))
)


class Shell:
    """A user with an empty home, whose training script dies as the example's did."""

    def __init__(self, home):
        self.home, self.address = home, free_address()
        (home / "bin").mkdir()
        (home / "bin/inquest").symlink_to(Path(BINARY).resolve())
        (home / "bin/python3").symlink_to(sys.executable)
        shutil.copy(ROOT / "examples/gpu-out-of-memory/train.log", home)
        (home / "train.py").write_text("print(open('train.log').read())\nraise SystemExit(1)\n")
        variables = {
            "HOME": str(home),
            "PATH": f"{home}/bin:/usr/bin:/bin",
            "PYTHONPATH": str(ROOT / "python"),
            # Root's state would not be in its home.
            "INQUEST_STATE_DIR": str(home / ".local/state/inquest"),
            "INQUEST_SERVE_LISTEN": self.address,
        }
        self.options = {"cwd": home, "env": ENVIRONMENT | variables, "stdin": subprocess.DEVNULL}

    def type(self, text):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(["bash", "-ec", text], timeout=120, **output, **self.options)

    def serve(self, command, shown):
        """Gives the dashboard's list of runs."""
        log = self.home / "serve.log"
        shown = shown.replace("9876", self.address.split(":")[1]) + "...\n"
        with log.open("w") as errors, subprocess.Popen(command.split(), stderr=errors, **self.options) as server:
            try:
                wait_for(lambda: shows(shown, log.read_text()) or server.poll() is not None)
                token = re.search(r"token=(\w+)", log.read_text())[1]
                browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                browser.addheaders = [("Authorization", f"Bearer {token}")]
                url = f"http://{self.address}/api/v1/runs"
                wait_for(lambda: re.search(b'(?s)"toy".*"first"', browser.open(url, timeout=60).read()))
            finally:
                server.terminate()


def test_the_ml_engineers_guide(tmp_path):
    shell = Shell(tmp_path)
    for block in Page("docs/guides/ml-engineer.md").blocks:
        if block.section in FOLLOWED_ELSEWHERE:
            continue
        if block.language == "python":
            (tmp_path / "toy.py").write_text(block.text)
        elif block.language == "sh":
            done = shell.type(block.text)
            assert done.returncode == 0, done.stdout
        for command, shown in block.session():
            if command == "inquest serve":
                shell.serve(command, shown)
            else:
                output = shell.type(command).stdout
                assert shows(shown, output), f"{command} gave:\n{output}"
    assert "GPU out of memory" in (tmp_path / "ticket.md").read_text()
    assert "GPU out of memory" in shell.type("inquest diagnose case.tar.gz").stdout
    assert '"toy"' in (tmp_path / "run.html").read_text()


def test_what_pages_show_of_the_examples_is_real():
    sessions = [(path, *step) for path in PAGES for block in Page(path).blocks for step in block.session()]
    of_examples = [session for session in sessions if re.match(r"\S*inquest diagnose \S*examples/", session[1])]
    assert ROOT / "README.md" in [path for path, _, _ in of_examples]
    for path, command, shown in of_examples:
        output = run(*re.sub(r"\S*examples/", "examples/", command).split()[1:], cwd=ROOT).stdout.decode()
        assert shows(shown, output), f"{path.name}: {command} gives:\n{output}"


@pytest.fixture(scope="module")
def commands():
    return read_commands(Program(Path(BINARY)))


def invocations(line):
    """The arguments of each `inquest` in a line."""
    line = re.sub(r"kubectl inquest (?=\S+/|-l)", "inquest diagnose ", line)
    while found := INVOCATION.search(line):
        line = found[1]
        lexer = shlex.shlex(re.split(r"\s{2,}| # ", line)[0], punctuation_chars=True)
        lexer.whitespace_split = True
        words = [*lexer, ";"]
        yield words[: next(at for at, word in enumerate(words) if word[0] in "|;&<>)" or word == "--")]


def unknown_words(words, command):
    unknown, is_value = [], False
    for word in (word.strip("[]") for word in words):
        flags = {name: flag for flag in command.flags for name in flag.names}
        children = {child.words[-1]: child for child in command.children}
        if is_value:
            is_value = False
        elif word.startswith("-") and word != "-":
            flag = flags.get(word.split("=")[0])
            unknown += [] if flag else [word]
            is_value = bool(flag and flag.value) and "=" not in word
        elif word in children:
            command = children[word]
        elif not command.positionals and word.islower() and word != HIDDEN_COMMAND:
            unknown.append(word)
    return unknown


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("inquest diagnose - --run=3 -n ml --verbos  # --no", ["--verbos"]),
        ("kubectl logs -f x | /usr/bin/inquest rules verify", ["verify"]),
        ("srun inquest run --name a --watch -- python -u train.py", ["--watch"]),
        ("$ inquest check --deep && inquest status --deep | less -R", ["--deep"]),
        ("helm install inquest chart --wait", []),
    ],
)
def test_a_wrong_command_line_is_noticed(commands, line, unknown):
    assert [word for words in invocations(line) for word in unknown_words(words, commands)] == unknown


@each_page
def test_command_lines_have_only_commands_and_flags_that_exist(page, commands):
    lines = [" ".join(span.split()) for span in page.spans()]
    for block in page.blocks:
        typed = [command for command, _ in block.session()]
        lines += typed or block.text.replace("\\\n", "").splitlines() * (block.language in ("sh", ""))
    unknown = {line: word for line in lines for words in invocations(line) for word in unknown_words(words, commands)}
    assert unknown == {}


@each_page
def test_yaml_blocks_are_valid_settings_or_rules(page, tmp_path):
    ours = []
    for at, block in enumerate(page.blocks):
        if block.language == "yaml" and not OTHER_YAML.match(block.text):
            # A block that names its file may be one that another refers to.
            named = re.match(r"# (\w+\.yaml)", block.text)
            ours.append(tmp_path / (named[1] if named else f"{at}.yaml"))
            ours[-1].write_text(block.text.replace("/etc/inquest", str(tmp_path)))
    for file in ours:
        done = run("rules" if "inquest.rules/" in file.read_text() else "config", "check", file)
        assert done.returncode == 0, file.read_text() + (done.stdout + done.stderr).decode()


@each_page
def test_links_resolve(page):
    broken = []
    for link in page.links():
        if re.match(r"\w+:", link):
            continue
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        if not target.exists() or (anchor and anchor not in Page(target).anchors()):
            broken.append(link)
    assert broken == []
