"""The part of Markdown that docs/settings.md uses."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Code:
    lines: list[str]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


Block = Heading | Paragraph | Code | Table


def read_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    for match in re.finditer(r"^```.*?^```$|(?:^[^\n]+\n?)+", text, re.MULTILINE | re.DOTALL):
        lines = match[0].splitlines()
        if lines[0].startswith("```"):
            blocks.append(Code(lines[1:-1]))
        elif lines[0].startswith("#"):
            blocks.append(Heading(lines[0].lstrip("# ")))
        elif lines[0].startswith("|"):
            header, _, *rows = map(_cells, lines)
            blocks.append(Table(header, rows))
        else:
            blocks.append(Paragraph(" ".join(lines)))
    return blocks


def _cells(line: str) -> list[str]:
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
