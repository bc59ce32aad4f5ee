"""The one binary, for any Linux with glibc 2.28."""

import re
from pathlib import Path

from .debian_files import unpacked
from .release import GLIBC, ROOT, WORK, X86_64, Architecture, PackagingError, run

# What is compiled or linked into the program, with the name for the licence notices.
LINKED = {
    "libabsl-dev": "Abseil",
    "libarchive-dev": "libarchive",
    "libboost1.81-dev": "Boost",
    "libbz2-dev": "bzip2",
    "libcli11-dev": "CLI11",
    "libexpected-dev": "tl::expected",
    "libfmt-dev": "fmt",
    "liblzma-dev": "XZ Utils",
    "libprotozero-dev": "protozero",
    "libre2-dev": "RE2",
    "libsnappy-dev": "Snappy",
    "libsqlite3-dev": "SQLite",
    "libyaml-cpp-dev": "yaml-cpp",
    "libzstd-dev": "Zstandard",
    "nettle-dev": "Nettle",
    "zlib1g-dev": "zlib",
}
# Headers of what is loaded at run time, files that CMake's package descriptions insist on, and licences.
ALSO_NEEDED = ["libboost-json1.81-dev", "libboost-container1.81-dev", "libboost-system1.81-dev"]
ALSO_NEEDED += ["libcurl4-openssl-dev", "libpq-dev", "libssl-dev", "libfmt9", "libre2-9", "libbz2-1.0", "base-files"]
PARTS_OF_GLIBC = re.compile(r"(libc|libm|libdl|libpthread|librt|libutil|ld-linux[-\w]*)\.so\.\d")


def libraries_for(architecture: Architecture) -> Path:
    return unpacked(architecture, "libraries", [*LINKED, *ALSO_NEEDED])


def program_of(architecture: Architecture) -> Path:
    return WORK / architecture.name / "stripped" / "bin" / "inquest"


def check_portable(architecture: Architecture) -> None:
    facts = run(architecture.tool("readelf"), "--dynamic", "--version-info", "--wide", program_of(architecture))
    newest = max(tuple(map(int, version.split("."))) for version in re.findall(r"Name: GLIBC_([\d.]+)", facts))
    foreign = [name for name in re.findall(r"NEEDED.*\[(.*)]", facts) if not PARTS_OF_GLIBC.fullmatch(name)]
    if newest > tuple(map(int, GLIBC.split("."))) or foreign or re.search(r"\(R(UN)?PATH\)", facts):
        raise PackagingError(f"the program for {architecture.name} needs more than glibc {GLIBC}:\n{facts}")


def build_program(architecture: Architecture, is_optimised: bool) -> None:
    folder = WORK / architecture.name
    libraries = libraries_for(architecture)
    options = {
        "CMAKE_BUILD_TYPE": "Release" if is_optimised else "Debug",
        "CMAKE_CXX_COMPILER": architecture.tool("g++"),
        "CMAKE_LIBRARY_ARCHITECTURE": f"{architecture.name}-linux-gnu",
        "CMAKE_FIND_ROOT_PATH": libraries,
        **{f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")},
        "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
        "INQUEST_PORTABLE": "ON",
    }
    if architecture != X86_64:
        options["CMAKE_SYSTEM_NAME"] = "Linux"
        options["CMAKE_SYSTEM_PROCESSOR"] = architecture.name
        options["CMAKE_CROSSCOMPILING_EMULATOR"] = f"qemu-{architecture.name};-L;{architecture.sysroot}"
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *(f"-D{key}={value}" for key, value in options.items()))
    run("cmake", "--build", folder, "--target", "inquest", "--", "--quiet", timeout=7200)
    run("cmake", "--install", folder, "--strip", "--prefix", folder / "stripped")
    check_portable(architecture)
