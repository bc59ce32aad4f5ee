"""What every package shares: the version, the architectures and the places."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "package"
# The conda environment that runs this, which also has the compilers and helm.
TOOLS = Path(sys.prefix)
VERSION = re.findall(r"project\(inquest VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
SUMMARY = "Says why a GPU training run failed, stalled or slowed"
DESCRIPTION = """inquest traces a run on Kubernetes, Slurm or a bare machine to the devices
that it held, and says what failed first, whether it was the hardware, and
what to do next. It also checks nodes and records each run's resources."""
GLIBC = "2.28"


@dataclass(frozen=True)
class Architecture:
    name: str
    # Also the name in Go, and so in OCI and krew.
    debian: str

    @property
    def tarball(self) -> str:
        return f"inquest-{VERSION}-linux-{self.name}"

    @property
    def sysroot(self) -> Path:
        return TOOLS / f"{self.name}-conda-linux-gnu" / "sysroot"

    def tool(self, name: str) -> Path:
        return TOOLS / "bin" / f"{self.name}-conda-linux-gnu-{name}"


X86_64 = Architecture("x86_64", "amd64")
ARCHITECTURES = (X86_64, Architecture("aarch64", "arm64"))


class PackagingError(Exception):
    pass


def run(*command: str | Path, cwd: Path = ROOT, timeout: int = 900, **variables: str) -> str:
    """Gives what it printed, and shows that only if it fails."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, env={**os.environ, **variables}, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PackagingError(f"{words[0]}: {error}") from error
    if done.returncode != 0:
        said = (done.stdout + done.stderr).decode(errors="replace")
        raise PackagingError(f"{' '.join(words)} failed:\n{said[-8000:]}")
    return done.stdout.decode(errors="replace")


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def source_time() -> int:
    """The time of every packaged file, so that one commit gives the same archives."""
    if "SOURCE_DATE_EPOCH" in os.environ:
        return int(os.environ["SOURCE_DATE_EPOCH"])
    if (ROOT / ".git").exists():
        return int(run("git", "log", "-1", "--format=%ct"))
    return int((ROOT / "CMakeLists.txt").stat().st_mtime)


def write_tar(archive: Path, folder: Path, *members: str) -> None:
    """Compressed if its name says so."""
    same_everywhere = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", f"--mtime=@{source_time()}"]
    run("tar", "--create", "--auto-compress", *same_everywhere, "--file", archive, "--directory", folder, *members)
