"""The man pages."""

import re

from .commands import EXIT_STATUSES, Argument, Command
from .markdown import Code, Heading, Paragraph, read_blocks

DOCS_NOTE = "The pages whose names end in .md are in share/doc/inquest, such as /usr/share/doc/inquest."

# groff would give these typographic forms, which a shell does not take.
GLYPHS = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"})


def man_pages(top: Command, settings: str, version: str) -> dict[str, str]:
    """Each page, by its path under man/."""
    pages = {"man1/inquest.1": _main_page(top), "man5/inquest-config.5": _settings_page(settings)}
    pages |= {f"man1/{_page_name(command)}.1": _command_page(command) for command in top.children}
    return {path: _title(path, version) + "\n".join(lines) + "\n" for path, lines in pages.items()}


def _title(path: str, version: str) -> str:
    name, section = path.split("/")[1].split(".")
    # A hyphenated flag or key could not be searched for or pasted.
    return f'.TH {_escape(name.upper())} {section} "" "inquest {version}" "inquest manual"\n.nh\n.ad l\n'


def _page_name(command: Command) -> str:
    return command.name.replace(" ", "-")


def _main_page(top: Command) -> list[str]:
    lines = [".SH NAME", r"inquest \- " + _escape(top.summary.removeprefix("inquest ").rstrip("."))]
    lines += [".SH SYNOPSIS", _synopsis(top), ".SH COMMANDS"]
    for command in top.children:
        lines += [".TP", _reference(_page_name(command), 1), _escape(command.summary)]
    lines += [".SH OPTIONS", *_arguments(top), ".SH EXIT STATUS"]
    for status, meaning in EXIT_STATUSES.items():
        lines += [".TP", f".B {status}", _prose(meaning)]
    lines += [".PP", _prose("`run` and `hook` have their own."), ".SH EXAMPLES", *_examples(top)]
    return [*lines, ".SH SEE ALSO", _reference("inquest-config", 5), ".PP", _escape(DOCS_NOTE)]


def _command_page(command: Command) -> list[str]:
    summary = command.summary[0].lower() + command.summary[1:]
    lines = [".SH NAME", rf"{_escape(_page_name(command))} \- {_escape(summary)}", ".SH SYNOPSIS"]
    lines.append("\n.br\n".join(map(_synopsis, command.children or [command])))
    if command.notes:
        lines += [".SH DESCRIPTION", "\n.PP\n".join(map(_escape, command.notes))]
    for child in command.children:
        lines += [f".SH {_escape(' '.join(child.words).upper())}", _escape(child.summary + "."), *_arguments(child)]
    if not command.children:
        lines += [".SH OPTIONS", *_arguments(command)]
    if command.exit_status:
        lines += [".SH EXIT STATUS", _escape(command.exit_status[0].upper() + command.exit_status[1:])]
    if command.examples:
        lines += [".SH EXAMPLES", *_examples(command)]
    return [*lines, ".SH SEE ALSO", _reference("inquest", 1) + ",", _reference("inquest-config", 5)]


def _synopsis(command: Command) -> str:
    return rf"\fB{_escape(command.name)}\fR {_escape(command.operands)}"


def _reference(page: str, section: int) -> str:
    return rf"\fB{_escape(page)}\fR({section})"


def _arguments(command: Command) -> list[str]:
    lines = []
    for positional in command.positionals:
        lines += [".TP", rf"\fI{positional.name.upper()}\fR", _escape(positional.meaning + ".")]
    group = ""
    for flag in command.flags:
        if flag.group != group:
            group = flag.group
            lines.append(f".SS {group}")
        lines += [".TP", *_flag(flag)]
    return lines


def _flag(flag: Argument) -> list[str]:
    term = ", ".join(rf"\fB{_escape(name)}\fR" for name in flag.names)
    meaning = _escape(flag.meaning + "." + (" It may be repeated." if flag.repeats else ""))
    if flag.variable:
        meaning += rf" Also \fB{flag.variable}\fR."
    return [term + (rf" \fI{_escape(flag.value)}\fR" if flag.value else ""), meaning]


def _examples(command: Command) -> list[str]:
    lines = []
    for example in command.examples:
        line, *remark = re.split(r"\s{2,}", example)
        lines += [".TP" if remark else ".PP", rf"\fB{_escape(line)}\fR", *map(_escape, remark)]
    return lines


def _settings_page(settings: str) -> list[str]:
    lines = [".SH NAME", r"inquest\-config \- the settings file of inquest", ".SH DESCRIPTION"]
    for block in read_blocks(settings)[1:]:
        if isinstance(block, Heading):
            lines.append(f".SH {_escape(block.text.upper())}")
        elif isinstance(block, Paragraph):
            lines += [".PP", _prose(block.text)]
        elif isinstance(block, Code):
            lines += [".PP", ".RS 4", ".nf", *map(_escape, block.lines), ".fi", ".RE"]
        else:
            if block.header[0] != "Key":
                lines.append(f".SS {_escape(block.header[0])}")
            for row in block.rows:
                lines += [".TP", _prose(row[0]), _setting(dict(zip(block.header, row, strict=True)))]
    return [*lines, ".SH SEE ALSO", _reference("inquest", 1), ".PP", _escape(DOCS_NOTE)]


def _setting(cells: dict[str, str]) -> str:
    default = cells.get("Default", "")
    sentences = [cells["Meaning"], default and "Default: " + default]
    return "\n.br\n".join(_prose(sentence + ".") for sentence in sentences if sentence)


def _prose(markdown: str) -> str:
    plain = re.sub(r"\[([^]]+)]\(#[^)]*\)", r"\1", markdown)
    plain = re.sub(r"\[([^]]+)]\(([^)#]+)[^)]*\)", r"\1 (\2)", plain)
    return re.sub(r"`([^`]+)`", r"\\fB\1\\fR", _escape(plain))


def _escape(text: str) -> str:
    escaped = text.translate(GLYPHS)
    return r"\&" + escaped if escaped.startswith(".") else escaped
