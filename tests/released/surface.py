"""The public surface as a set of one-line facts. An addition only adds facts, and a breaking change loses one."""

import json
import re
from pathlib import Path

from fake_node import XID_79, FakeNode
from json_facts import declared_facts, observed_facts
from program import BINARY, ROOT, run
from python_facts import python_facts
from readings import node_variables, private_copy
from served import CONTRACT
from specimens import NODE

from tools.manual.commands import read_commands
from tools.manual.keys import setting_keys
from tools.manual.program import Program
from tools.manual.reference import explained_causes

PROGRAM = Program(Path(BINARY))
EXAMPLES = ROOT / "examples"

# Each has "?" where the program must say what it takes instead.
SETTING_CHOICES = {
    "check.grades key": "{'?': off}",
    "check.grades": "{nvlink: '?'}",
    "check.site remedy": "[{remedy: '?'}]",
    "hook.mode": "'?'",
    "hook.deep_check": "'?'",
    "policy.mode": "'?'",
    "serve.tokens scope": "[{scope: '?'}]",
}
RULE_FILES = {
    "file": {"?": 1},
    "rules[]": {"rules": [{"?": 1}]},
    "rules[].advice[]": {"rules": [{"advice": [{"?": 1}]}]},
    "rules[].advice[].kind": {"rules": [{"advice": [{"kind": "?"}]}]},
    "rules[].samples": {"rules": [{"samples": {"?": 1}}]},
    "rules[].words[]": {"rules": [{"xid": 1, "words": [{"?": 1}]}]},
    **{
        f"rules[].{key}": {"rules": [{"role": "cause", key: "?"}]}
        for key in ("role", "kind", "log", "remedy", "scheduler")
    },
    "causes[]": {"causes": [{"?": 1}]},
    "dra_drivers[]": {"dra_drivers": [{"?": 1}]},
}


def surface(stored, metrics, scratch):
    """`stored` and `metrics` are what write_specimens has just made."""
    return {
        *command_facts(),
        *outcome_facts(stored, scratch),
        *setting_facts(scratch),
        *rule_facts(scratch),
        *route_facts(),
        *declared_facts(CONTRACT),
        *metric_facts(metrics),
        *python_facts(),
    }


def command_facts():
    for command in read_commands(PROGRAM).walk():
        needed = [flag.name for flag in command.flags if flag.required]
        needed += ["an argument" for positional in command.positionals if positional.required]
        yield f"command {command.name} needs {', '.join(needed) or 'nothing'}"
        for position, positional in enumerate(command.positionals, 1):
            yield f"command {command.name} takes argument {position}"
            if positional.repeats:
                yield f"command {command.name} repeats argument {position}"
        for flag in command.flags:
            traits = [f"may be {choice}" for choice in flag.choices] + ["repeats"] * flag.repeats
            traits += [f"is also {name}" for name in (*flag.names[:-1], flag.variable) if name]
            for trait in ["takes a value" if flag.value else "takes no value", *traits]:
                yield f"flag {command.name} {flag.name} {trait}"


def outcome_facts(stored, scratch):
    """The exit statuses, and the fields of the results that have no published schema."""
    healthy, faulty, hung = (FakeNode(scratch / name, NODE, gpus=2) for name in ("healthy", "faulty", "hung"))
    healthy.configure(f"nodes: [{{hosts: {NODE}, check: {{grades: {{site.absent: off}}}}}}]")
    healthy.tool("sinfo", "echo 'gpu02|gpu|drained|1773457200|inquest: GPU fell off the bus'")
    faulty.kernel(XID_79)
    faulty.port("mlx5_0", "1: DOWN")
    faulty.configure("check: {infiniband_ports: [mlx5_0]}")
    hung.driver(crash=1)
    (scratch / "bad.yaml").write_text("{}")
    lost = EXAMPLES / "gpu-fell-off-the-bus"
    node = healthy.variables | node_variables(stored, scratch)
    user = {"INQUEST_STATE_DIR": str(private_copy(stored / "user", scratch / "user"))}
    server = {"INQUEST_STATE_DIR": str(private_copy(stored / "server", scratch / "server"))}
    as_json = {"INQUEST_FORMAT": "json"}
    cases = {
        "diagnose of a failure": (["diagnose", lost], {}),
        "diagnose with its verdict in --fail-on": (["diagnose", "--fail-on", "hardware", lost], {}),
        "diagnose of a missing file": (["diagnose", scratch / "absent"], {}),
        "an unknown flag": (["check", "--no-such-flag"], {}),
        "explain": (["explain", "gpu_lost"], {}),
        "rules list": (["rules", "list"], {}),
        "rules check with a problem": (["rules", "check", scratch / "bad.yaml"], {}),
        "check of a healthy node": (["check"], healthy.variables),
        "check of a faulty node": (["check"], faulty.variables),
        "check of an unreadable driver": (["check"], hung.variables),
        "hook with an error of its own": (["hook", "--no-such-flag"], healthy.variables),
        "config check": (["config", "check"], healthy.variables),
        "fix that is planned": (["fix", f"node/{NODE}"], faulty.variables),
        "silence": (["silence", f"node/{NODE}", "--check=kernel_log", "--for=1h", "--reason=known"], faulty.variables),
        "fix that is refused": (["fix", f"node/{NODE}", "--apply"], hung.variables),
        "status": (["status"], node),
        "history": (["history"], node),
        "runs": (["runs"], user),
        "store backup": (["store", "backup", scratch / "backup"], server),
        "run of a command that exits 7": (["run", "--no-resources", "--", "sh", "-c", "exit 7"], user),
        "run of what cannot be run": (["run", "--no-resources", "--", scratch / "bad.yaml"], user),
        "run of what is not there": (["run", "--no-resources", "--", scratch / "absent"], user),
        "run with bad usage": (["run", "--no-such-flag"], user),
    }
    declared = {fact.split()[1] for fact in declared_facts(CONTRACT)}
    for name, (arguments, variables) in cases.items():
        done = run(*arguments, env=variables | as_json)
        yield f"exit {done.returncode} after {name}"
        if done.stdout:
            result = json.loads(done.stdout)
            yield f"result {result['schema']} after {name}"
            yield from () if result["schema"] in declared else observed_facts(result)


def offered_in(complaint):
    """The names that a message about "?" offers in its place."""
    names = re.search(r"\?.*?(?:the keys here are|one of) ([^\n;]*)", complaint)
    assert names, complaint
    return names[1].split(", ")


def setting_facts(scratch):
    yield from (f"setting {key}" for key in setting_keys(PROGRAM))
    for name, value in SETTING_CHOICES.items():
        (scratch / "choice.yaml").write_text(f"{name.split()[0]}: {value}")
        complaint = run("config", "check", scratch / "choice.yaml").stderr.decode()
        yield from (f"setting {name} may be {choice}" for choice in offered_in(complaint))


def rule_facts(scratch):
    for place, document in RULE_FILES.items():
        (scratch / "rules.yaml").write_text(json.dumps({"schema": "inquest.rules/v1", **document}))
        complaint = run("rules", "check", scratch / "rules.yaml").stderr.decode()
        yield from (f"rule-key {place} takes {name}" for name in offered_in(complaint))
    yield from (f"rule {rule['id']}" for rule in json.loads(PROGRAM.text("rules", "list", "--format=json"))["rules"])
    yield from (f"cause {cause['cause']} is in {cause['domain']}" for cause in explained_causes(PROGRAM))


def route_facts():
    """Other tests hold the server's answers to the same document."""
    for path, operations in CONTRACT["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {re.sub(r'{[a-z]+}', '*', path)}"
            parameters = [one for one in operation.get("parameters", []) if one["in"] != "path"]
            yield f"{route} needs {', '.join(one['name'] for one in parameters if one.get('required')) or 'nothing'}"
            yield from (f"{route} takes {one['name']}" for one in parameters)
            for kind, content in operation["responses"]["200"]["content"].items():
                names = {fact.split()[1] for fact in declared_facts(CONTRACT, content.get("schema", {}))}
                yield from (f"{route} gives {name}" for name in names or [kind])


def metric_facts(metrics):
    """Those that were served, and those in the docs, of which some need a cluster."""
    yield from (f"metric {name} is a {kind}" for name, kind in re.findall(r"^# TYPE (\S+) (\S+)", metrics, re.M))
    for name, labels in re.findall(r"^(inquest_\w+)\{(.*)}", metrics, re.M):
        yield from (f"metric {name} has the label {label}" for label in re.findall(r'(\w+)="', labels))
    for page in (ROOT / "docs").rglob("*.md"):
        for prefix, rows in re.findall(r"^\| Metric, after `(\w+)`.*\n((?:\|.*\n)+)", page.read_text(), re.M):
            names = [name for row in rows.splitlines() for name in re.findall(r"`(\w+)`", row.split("|")[1])]
            yield from (f"metric {prefix}{name} is documented" for name in names)
