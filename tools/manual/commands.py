"""The commands and their flags, read from --help."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from .program import Program

MEANING_COLUMN = 30

# The help of run and hook gives their own.
EXIT_STATUSES = {
    0: "Done, whatever the verdict; `check` passed, perhaps with warnings",
    1: "`check` found a fault; an action failed; the verdict is in `diagnose --fail-on`",
    2: "Bad usage or unusable input",
    3: "`check` could read no GPU source on a node that should have GPUs",
    4: "Policy refused the action",
}


@dataclass(frozen=True)
class Argument:
    """A flag, or a positional argument."""

    names: tuple[str, ...]
    value: str
    meaning: str
    variable: str
    group: str
    repeats: bool
    required: bool

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def kind(self) -> Literal["choice", "file", "folder", "command", "text"]:
        """What a shell can offer for its value."""
        if self.choices:
            return "choice"
        if self.value in ("FILE", "PATH") or self.name in ("targets", "file", "folder", "a", "b"):
            return "file"
        if self.value == "DIR":
            return "folder"
        return "command" if self.name == "command" else "text"

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []


@dataclass
class Command:
    words: tuple[str, ...]
    summary: str
    positionals: list[Argument] = field(default_factory=list)
    flags: list[Argument] = field(default_factory=list)
    children: list["Command"] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    exit_status: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(("inquest", *self.words))

    @property
    def operands(self) -> str:
        """What follows the name in a synopsis."""
        if self.children:
            return "COMMAND"
        words = [f"{flag.name} {flag.value}" for flag in self.flags if flag.required] + ["[FLAGS]"]
        for positional in self.positionals:
            word = positional.name.upper() + ("..." if positional.repeats else "")
            if positional.name == "command":
                words.append(f"-- {word}")
            else:
                words.append(word if positional.required else f"[{word}]")
        return " ".join(words)

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_commands(program: Program, words: tuple[str, ...] = ()) -> Command:
    summary, _usage, *lines = program.text(*words, "--help").splitlines()
    command = Command(words, summary)
    for heading, *body in (block.splitlines() for block in re.split(r"\n{2,}", "\n".join(lines).strip())):
        if heading == "Examples:":
            command.examples = [line.strip() for line in body]
        elif heading == "Subcommands:":
            command.children = [read_commands(program, (*words, name)) for name, _ in _rows(body)]
        elif heading == "Positionals:":
            command.positionals = [_argument(*row, group="") for row in _rows(body)]
        elif heading.endswith(":"):
            group = "" if heading == "Options:" else heading[:-1]
            command.flags += [_argument(*row, group=group) for row in _rows(body)]
        elif heading.startswith("Exit status: "):
            command.exit_status = " ".join([heading.removeprefix("Exit status: "), *body])
        else:
            command.notes.append(" ".join([heading, *body]))
    return command


def _rows(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A term that fills its column has its meaning on the next line."""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if following[:MEANING_COLUMN].isspace():
            yield line.strip(), following.strip()
        elif not line[:MEANING_COLUMN].isspace():
            yield line[:MEANING_COLUMN].strip(), line[MEANING_COLUMN:].strip()


def _argument(term: str, meaning: str, group: str) -> Argument:
    parts = re.fullmatch(r"(\S+)(?: (?!\.\.\.|REQUIRED)(\S+))?( \.\.\.)?( REQUIRED)?", term)
    if not parts or not meaning:
        raise ValueError(f"cannot read this line of the help: {term} {meaning}")
    meaning, _, variable = meaning.partition(" [INQUEST_")
    return Argument(
        names=tuple(parts[1].split(",")),
        value=parts[2] or "",
        meaning=meaning,
        variable=variable and "INQUEST_" + variable.removesuffix("]"),
        group=group,
        repeats=bool(parts[3]),
        required=bool(parts[4]),
    )
