"""The Python package, with the program in it."""

import shutil
import sys
from pathlib import Path

from .notices import notices_of
from .program import program_of
from .release import GLIBC, WORK, Architecture, emptied, run, source_time


def make_wheel(architecture: Architecture, dist: Path) -> None:
    folder = emptied(WORK / "wheel")
    notices = folder / "THIRD_PARTY_NOTICES.txt"
    notices.write_text(notices_of(architecture))
    settings = [
        f"-Ccmake.define.INQUEST_PREBUILT={program_of(architecture)}",
        f"-Ccmake.define.INQUEST_NOTICES={notices}",
    ]
    run(
        *[sys.executable, "-m", "build", "--wheel", "--no-isolation", f"--outdir={folder}", *settings],
        _PYTHON_HOST_PLATFORM=f"manylinux_{GLIBC.replace('.', '_')}_{architecture.name}",
        SOURCE_DATE_EPOCH=str(source_time()),
    )
    (built,) = folder.glob("*.whl")
    shutil.copy(built, dist)
