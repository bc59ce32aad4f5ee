import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from .image import make_image
from .listings import make_checksums, make_krew_manifest
from .notices import notices_of
from .program import build_program
from .release import ARCHITECTURES, ROOT, TOOLS, X86_64, Architecture, PackagingError, emptied, run
from .system_packages import make_deb, make_rpm
from .tree import make_tarball
from .wheel import make_wheel

DIST = ROOT / "dist"


def steps_of(options: argparse.Namespace) -> dict[str, Callable[[], object]]:
    def for_each(make: Callable[[Architecture, Path], object]) -> Callable[[], object]:
        return lambda: [make(architecture, DIST) for architecture in ARCHITECTURES]

    return {
        "program": for_each(lambda architecture, _: build_program(architecture, not options.quick)),
        "tarball": for_each(make_tarball),
        "deb": for_each(make_deb),
        "rpm": for_each(make_rpm),
        "wheel": for_each(make_wheel),
        "image": lambda: make_image(DIST),
        "chart": lambda: run(TOOLS / "bin/helm", "package", "deploy/helm/inquest", "--destination", DIST),
        "krew": lambda: make_krew_manifest(DIST, options.url),
        "notices": lambda: (DIST / "THIRD_PARTY_NOTICES.txt").write_text(notices_of(X86_64)),
    }


def main() -> int:
    options = argparse.Namespace()
    steps = steps_of(options)
    parser = argparse.ArgumentParser(prog="scripts/package", description="Builds every package into dist/.")
    parser.add_argument("--only", nargs="+", choices=list(steps), help="redo these steps, and keep the rest of dist/")
    parser.add_argument("--url", default=DIST.as_uri(), help="where the tarballs will be, for the krew manifest")
    parser.add_argument(
        "--quick", action="store_true", help="do not optimise, which halves the time; for tests, not for users"
    )
    parser.parse_args(namespace=options)
    os.umask(0o022)
    if options.only:
        DIST.mkdir(exist_ok=True)
    else:
        emptied(DIST)
    try:
        for name, step in steps.items():
            if name in (options.only or steps):
                print(f"Packaging: {name}", file=sys.stderr)
                step()
    except PackagingError as error:
        print(error, file=sys.stderr)
        return 1
    make_checksums(DIST)
    return 0


sys.exit(main())
