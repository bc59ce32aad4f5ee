"""The manual's pages: their code blocks, links and anchors."""

import re
import textwrap
from typing import NamedTuple

from program import ROOT

FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
HEADING = re.compile(r"^#+ (.*)$", re.M)
# A run's id, and a time.
VARYING = re.compile(r"\b[0-9a-f]{12}\b|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


class Block(NamedTuple):
    section: str
    language: str
    text: str

    def session(self):
        """Each command after a prompt, with the output that is shown for it."""
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)


class Page:
    def __init__(self, path):
        self.path = ROOT / path
        text = self.path.read_text()
        self.prose = FENCED.sub("", text)
        self.blocks = []
        for fence in FENCED.finditer(text):
            headings = HEADING.findall(FENCED.sub("", text[: fence.start()]))
            self.blocks.append(Block(headings[-1] if headings else "", fence[2], textwrap.dedent(fence[3])))

    def texts_in(self, section, language):
        found = [block.text for block in self.blocks if (block.section, block.language) == (section, language)]
        assert found, f"{self.path.name} has no {language} block under {section}"
        return found

    def spans(self):
        return re.findall(r"`([^`]+)`", self.prose)

    def links(self):
        prose = re.sub(r"`[^`]+`", "", self.prose)
        return re.findall(r"]\(([^)\s]+)\)", prose) + re.findall(r'(?:src|href)="([^"]+)"', prose)

    def anchors(self):
        """As GitHub makes them."""
        titles = [re.sub(r"]\([^)]*\)", "", title).lower() for title in HEADING.findall(self.prose)]
        slugs = [re.sub(r"[^\w\- ]", "", title).replace(" ", "-") for title in titles]
        return {slug + (f"-{n}" if (n := slugs[:at].count(slug)) else "") for at, slug in enumerate(slugs)}


def shows(shown, output):
    """Whether a page's text is this output, where `...` stands for anything."""
    pieces = re.split(r"^\.\.\.\n|\.\.\.", VARYING.sub("*", shown), flags=re.M)
    return re.fullmatch(".*".join(map(re.escape, pieces)), VARYING.sub("*", output), re.S) is not None
