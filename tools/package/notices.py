"""The licences of others' code in the program, from their own packages."""

import re

from .program import LINKED, libraries_for
from .release import TOOLS, WORK, Architecture

INTRODUCTION = """inquest is under the Apache License 2.0. Its program also holds code of the projects below.

The libraries are Debian 12's builds, unchanged, and `apt-get source PACKAGE` gives their source. Nettle is used under the
LGPL 3: to link inquest with another version of it, build inquest from its source. The image also holds Debian packages,
each with its notice in /usr/share/doc.
"""
IN_DASHBOARD = {"preact": "Preact", "uplot": "uPlot"}


def notices_of(architecture: Architecture) -> str:
    libraries = libraries_for(architecture)
    sections = {}
    for package, name in LINKED.items():
        record = (libraries / "var/lib/dpkg/status.d" / package).read_text()
        version = re.findall(r"^Version: (.*)", record, re.MULTILINE)[0]
        sections[f"{name} ({package} {version})"] = (libraries / "usr/share/doc" / package / "copyright").read_text()
    for package, name in IN_DASHBOARD.items():
        sections[name] = (WORK / architecture.name / "web/node_modules" / package / "LICENSE").read_text()
    sections["GCC's libstdc++ and libgcc, under the GPL 3 with this exception"] = (
        TOOLS / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION"
    ).read_text()
    # Debian's notices name these texts in place of repeating them.
    for name in ("Apache-2.0", "LGPL-3", "GPL-3"):
        sections[f"/usr/share/common-licenses/{name}"] = (libraries / "usr/share/common-licenses" / name).read_text()
    rule = "=" * 79
    return INTRODUCTION + "".join(f"\n{rule}\n{title}\n{rule}\n\n{text}" for title, text in sections.items())
