"""docs/security.md names a test for each claim and limit."""

import re

from program import ROOT

PAGE = (ROOT / "docs" / "security.md").read_text()
NAME_OF_TEST = re.compile(r"`(test_\w+|[A-Z]\w+\.[A-Z]\w+)`")


def existing_tests():
    names = set()
    for path in (ROOT / "tests").rglob("test_*.py"):
        names.update(re.findall(r"^def (test_\w+)\(", path.read_text(), re.MULTILINE))
    for path in (ROOT / "tests").rglob("*_test.cc"):
        names.update(map(".".join, re.findall(r"^TEST(?:_F)?\((\w+),\s+(\w+)\)", path.read_text(), re.MULTILINE)))
    return names


def test_each_test_that_it_names_exists():
    named = set(NAME_OF_TEST.findall(PAGE))
    assert named and named - existing_tests() == set()


def test_each_row_under_a_heading_of_tests_names_one():
    tables = re.findall(r"\| Test \|\n\|[- |]+\n((?:\|.*\n)+)", PAGE)
    rows = "".join(tables).splitlines()
    assert rows and [row for row in rows if not NAME_OF_TEST.search(row.split("|")[-2])] == []
