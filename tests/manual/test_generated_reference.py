"""The reference pages say what the program does today."""

import re
from pathlib import Path

from program import BINARY, ROOT

from tools.manual.keys import setting_keys
from tools.manual.markdown import Table, read_blocks
from tools.manual.program import Program
from tools.manual.reference import reference_pages

PROGRAM = Program(Path(BINARY))


def test_docs_reference_is_up_to_date():
    written = {page.name: page.read_text() for page in (ROOT / "docs/reference").iterdir()}
    pages = reference_pages(PROGRAM)
    stale = [name for name in pages | written if pages.get(name) != written.get(name)]
    assert not stale, "run `python3 -m tools.manual docs --inquest build/inquest`"


def test_the_settings_page_lists_exactly_the_programs_keys():
    text = (ROOT / "docs/settings.md").read_text()
    listed = ["schema", "nodes"]
    for table in (block for block in read_blocks(text) if isinstance(block, Table) and block.header[0] == "Key"):
        listed += [key for row in table.rows for key in re.findall(r"`(.*?)`", row[0])]
    keys = setting_keys(PROGRAM)
    assert sorted(listed) == [key for key in keys if "[]" not in key]
    # A site's own checks have their keys on the page of the checks.
    of_items = {key.split("[].")[1] for key in keys if "[]" in key and not key.startswith("check.site")}
    assert of_items <= set(re.findall(r"`(\w+)`", text))
