"""The pages of docs/reference."""

import json
from itertools import groupby
from operator import itemgetter
from typing import Any

from .commands import EXIT_STATUSES, Argument, Command, read_commands
from .program import ROOT, Program

NOTICE = "<!-- Do not edit: `python3 -m tools.manual docs --inquest build/inquest` writes this page. -->"
COMMON_FLAGS = ("--help", "--rules", "--config")


def reference_pages(program: Program) -> dict[str, str]:
    rules = json.loads(program.text("rules", "list", "--format", "json"))["rules"]
    pages = {
        "commands.md": _commands_page(read_commands(program)),
        "causes.md": _causes_page(explained_causes(program)),
        "rules.md": _rules_page(rules),
        "api.md": _api_page(json.loads((ROOT / "docs/openapi.json").read_text("utf-8"))),
    }
    return {name: "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in pages.items()}


def explained_causes(program: Program) -> list[dict[str, Any]]:
    schema = json.loads((ROOT / "docs/schema/report.schema.json").read_text("utf-8"))
    return [
        json.loads(program.text("explain", cause, "--format", "json")) for cause in schema["$defs"]["cause"]["enum"]
    ]


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _commands_page(top: Command) -> list[str]:
    commands = [command for command in top.walk() if not command.children]
    names = [f"[`{' '.join(command.words)}`](#{command.name.replace(' ', '-')})" for command in commands]
    blocks = [
        "# Commands",
        ", ".join(names) + ".",
        "`inquest COMMAND --help` and `man inquest-COMMAND` say the same. A flag beats its variable, which beats the"
        " [settings file](../settings.md). A flag with `...` may be repeated. Every command takes these:",
        _flag_table([flag for flag in top.flags if flag.name in COMMON_FLAGS]),
        _table(["Exit status", "Meaning"], [[str(status), meaning] for status, meaning in EXIT_STATUSES.items()]),
    ]
    for command in commands:
        blocks += [f"## {command.name}", f"`{command.name} {command.operands}`"]
        blocks.append(" ".join([command.summary + ".", *command.notes]))
        blocks.append(_flag_table(command.positionals + [one for one in command.flags if one.name not in COMMON_FLAGS]))
        if command.exit_status:
            blocks.append("Exit status: " + command.exit_status)
    return blocks


def _flag_table(arguments: list[Argument]) -> str:
    rows = []
    for argument in arguments:
        names = ", ".join(argument.names) if argument.name.startswith("-") else argument.name.upper()
        term = " ".join(filter(None, [names, argument.value])) + ("..." if argument.repeats else "")
        meaning = f"{argument.group}: {argument.meaning}" if argument.group else argument.meaning
        rows.append([f"`{term}`", meaning, argument.variable and f"`{argument.variable}`"])
    return _table(["Argument", "Meaning", "Variable"], rows)


def _causes_page(causes: list[dict[str, Any]]) -> list[str]:
    blocks = [
        "# Causes",
        "A [verdict](../report.md) has one cause, which implies its domain. `inquest explain CAUSE` adds its advice and"
        " its [rules](rules.md).",
    ]
    for domain, members in groupby(causes, itemgetter("domain")):
        rows = [[f"`{cause['cause']}`", cause["title"], cause["explanation"]] for cause in members]
        blocks += [f"## {domain}", _table(["Cause", "Title", "Meaning"], rows)]
    return blocks


def _rules_page(rules: list[dict[str, Any]]) -> list[str]:
    blocks = [
        "# Built-in rules",
        "`inquest explain ID` gives a rule's meaning, an example, its source and its advice. [Rules](../rules.md) says"
        " what the roles mean, and how to add or override one.",
    ]
    for log, heading in (
        ("job", "A job's output and records"),
        ("kernel", "The kernel log"),
        ("node", "Nodes and devices"),
    ):
        rows = [
            [f"`{rule['id']}`", rule["role"], rule["cause"] or "", rule["title"]]
            for rule in rules
            if rule["log"] == log
        ]
        blocks += [f"## {heading}", _table(["Id", "Role", "Cause", "Title"], rows)]
    return blocks


def _api_page(api: dict[str, Any]) -> list[str]:
    rows = []
    for path, operations in sorted(api["paths"].items()):
        for method, operation in operations.items():
            parameters = [f"`{one['name']}`" for one in operation.get("parameters", []) if one["in"] == "query"]
            ((kind, content),) = operation["responses"]["200"]["content"].items()
            answers = _schema_names(content["schema"], api) if kind == "application/json" else [kind]
            answer = " or ".join(f"`{name}`" for name in answers)
            rows.append([f"`{method.upper()} {path}`", operation["summary"], ", ".join(parameters), answer])
    return [
        "# The server's API",
        "[openapi.json](../openapi.json) describes each parameter and field, and [Access](../server.md#access) says who"
        " may call what. Fields may be added to any answer. An error is `inquest.error/v1`.",
        _table(["Route", "Meaning", "Query", "Answer"], rows),
    ]


def _schema_names(schema: dict[str, Any], api: dict[str, Any]) -> list[str]:
    if "anyOf" in schema:
        return [name for choice in schema["anyOf"] for name in _schema_names(choice, api)]
    if not schema["$ref"].startswith("#"):
        return ["inquest.report/v1"]
    return [api["components"]["schemas"][schema["$ref"].split("/")[-1]]["properties"]["schema"]["const"]]
