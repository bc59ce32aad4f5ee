"""The files that the tarball, the deb and the rpm all install."""

import shutil
from pathlib import Path

from .notices import notices_of
from .program import program_of
from .release import ROOT, WORK, X86_64, Architecture, emptied, run, write_tar

SHARED = {"examples": "examples", "monitoring": "deploy/monitoring", "nhc": "deploy/nhc"}


def lay_out(architecture: Architecture, prefix: Path) -> None:
    shutil.copytree(program_of(architecture).parent, prefix / "bin", symlinks=True)
    share = prefix / "share"
    run("python3", "-m", "tools.manual", "share", "--inquest", program_of(X86_64), share)
    for name, source in SHARED.items():
        shutil.copytree(ROOT / source, share / "inquest" / name)
    manual = share / "doc" / "inquest"
    shutil.copytree(ROOT / "docs", manual / "docs")
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, manual)
    (manual / "THIRD_PARTY_NOTICES.txt").write_text(notices_of(architecture))


def settle_modes(folder: Path) -> None:
    """The builder's umask must not reach the users."""
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def make_tarball(architecture: Architecture, dist: Path) -> None:
    top = emptied(WORK / "tarball") / architecture.tarball
    lay_out(architecture, top)
    shutil.copytree(ROOT / "deploy" / "systemd", top / "share" / "inquest" / "systemd")
    shutil.copy(ROOT / "deploy" / "config" / "config.yaml", top / "share" / "inquest")
    settle_modes(top)
    write_tar(dist / f"{top.name}.tar.gz", top.parent, top.name)
