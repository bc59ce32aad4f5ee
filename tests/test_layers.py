"""A folder of src/ includes only what stands below it or to its left; docs/architecture.md draws them."""

import re

from program import ROOT

OUTSIDE_SYSTEMS = ["node", "slurm", "kubernetes", "prometheus", "s3", "loki", "polyaxon", "notify", "api"]
ROWS_FROM_BELOW = [
    ["base"],
    ["model"],
    ["redact", "rules", "readers"],
    ["fleet", "diagnosis", "remedy", "report"],
    ["os"],
    ["files", "bundle", "store"],
    OUTSIDE_SYSTEMS,
    ["health", "investigate", "record", "execute", "hook"],
    ["agent", "server"],
    ["cli"],
]
ORDER = [folder for row in ROWS_FROM_BELOW for folder in row]
PURE = ORDER[: ORDER.index("os")]
TOUCHES_THE_MACHINE = re.compile(r"<(fstream|filesystem|iostream|cstdio|unistd\.h|fcntl\.h|sys/\w+\.h)>|::now\(|getenv")


def violations(folder, text):
    allowed = set(ORDER[: ORDER.index(folder)]) - set(OUTSIDE_SYSTEMS if folder in OUTSIDE_SYSTEMS else []) | {folder}
    wrong = [included for included in re.findall(r'#include "([^"]+)"', text) if included.split("/")[0] not in allowed]
    return wrong + ([match.group() for match in TOUCHES_THE_MACHINE.finditer(text)] if folder in PURE else [])


def test_includes_point_down_and_the_lower_floors_are_pure():
    folders = {
        folder.name: [path for path in folder.rglob("*") if path.is_file()]
        for folder in (ROOT / "src").iterdir()
        if folder.is_dir()
    }
    assert set(folders) == set(ORDER)
    found = {path.name: violations(folder, path.read_text()) for folder, paths in folders.items() for path in paths}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_the_check_sees_violations():
    assert violations("rules", '#include "readers/a.h"\n#include "base/b.h"\n#include <fstream>') == [
        "readers/a.h",
        "<fstream>",
    ]
