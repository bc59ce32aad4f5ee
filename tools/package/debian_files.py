"""Debian's packages for any architecture, unpacked into a folder with no root and no change to the system."""

from pathlib import Path

from .release import WORK, Architecture, emptied, run


def apt_options(architecture: Architecture) -> list[str]:
    """For an apt that believes nothing is installed."""
    state = WORK / f"apt-{architecture.debian}"
    settings = {
        "APT::Architecture": architecture.debian,
        "APT::Architectures": architecture.debian,
        "Dir::State": state,
        "Dir::State::status": "/dev/null",
        "Dir::Cache": state / "cache",
        "Debug::NoLocking": "1",
        "Acquire::Retries": "3",
        "Acquire::Languages": "none",
    }
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (state / "cache" / "archives" / "partial").mkdir(parents=True, exist_ok=True)
    return [f"--option={key}={value}" for key, value in settings.items()]


def with_dependencies(architecture: Architecture, names: list[str]) -> list[str]:
    plan = run("apt-get", *apt_options(architecture), "install", "--simulate", "--no-install-recommends", *names)
    return sorted(line.split()[1] for line in plan.splitlines() if line.startswith("Inst "))


def unpacked(architecture: Architecture, purpose: str, names: list[str], libraries_too: bool = False) -> Path:
    """A folder with their files, and a record of each where scanners of images look for it."""
    folder = WORK / f"{purpose}-{architecture.debian}"
    stamp = folder.with_suffix(".names")
    if stamp.exists() and stamp.read_text() == " ".join(names):
        return folder
    stamp.unlink(missing_ok=True)
    run("apt-get", *apt_options(architecture), "update", "-qq")
    needed = with_dependencies(architecture, names) if libraries_too else []
    downloads = emptied(WORK / "downloads")
    wanted = sorted({*names, *(name for name in needed if name.startswith(("lib", "zlib")))})
    run("apt-get", *apt_options(architecture), "download", "-qq", *wanted, cwd=downloads)
    records = emptied(folder) / "var/lib/dpkg/status.d"
    records.mkdir(parents=True)
    for deb in downloads.glob("*.deb"):
        run("dpkg-deb", "--extract", deb, folder)
        (records / deb.name.split("_")[0]).write_text(run("dpkg-deb", "--field", deb))
    stamp.write_text(" ".join(names))
    return folder
