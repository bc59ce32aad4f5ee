"""A diagnosis, for code and for a notebook."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Report:
    """The verdict's fields. `data` is the whole JSON report, and `report["gaps"]` is short for `report.data["gaps"]`."""

    domain: str
    cause: str
    confidence: str
    title: str
    summary: str = field(repr=False)
    explanation: str | None = field(repr=False)
    time: str | None = field(repr=False)
    rule: str | None = field(repr=False)
    rank: int | None
    ranks: list[int] = field(repr=False)
    node: str | None
    device: dict[str, Any] | None = field(repr=False)
    data: dict[str, Any] = field(repr=False)
    text: str = field(repr=False)

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        headline, _, rest = self.text.partition("\n")
        # A pre element also keeps a notebook from typesetting what stands between dollar signs.
        return f'<pre style="overflow-x:auto"><strong>{html.escape(headline)}</strong>\n{html.escape(rest)}</pre>'

    def _repr_markdown_(self) -> str:
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", self.text))])
        return f"{fence}text\n{self.text}\n{fence}"


def make_report(data: dict[str, Any], text: str) -> Report:
    names = Report.__dataclass_fields__.keys() - {"data", "text"}
    return Report(**{name: data["verdict"][name] for name in names}, data=data, text=text.rstrip("\n"))
