"""Run it from the repository's root, as `python3 -m tools.manual`."""

import argparse
from pathlib import Path

from .bash import bash_completion
from .commands import read_commands
from .man import man_pages
from .program import ROOT, Program
from .reference import reference_pages
from .zsh import zsh_completion


def shared_files(program: Program) -> dict[str, str]:
    top = read_commands(program)
    pages = man_pages(top, (ROOT / "docs/settings.md").read_text("utf-8"), program.version())
    return {
        **{f"man/{path}": page for path, page in pages.items()},
        "bash-completion/completions/inquest": bash_completion(top),
        "zsh/site-functions/_inquest": zsh_completion(top),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.manual")
    jobs = parser.add_subparsers(required=True, dest="job")
    share = jobs.add_parser("share", help="write the man pages and the completions into a share/ folder")
    share.add_argument("folder", type=Path)
    share.set_defaults(files=shared_files)
    docs = jobs.add_parser("docs", help="write docs/reference")
    docs.set_defaults(files=reference_pages, folder=ROOT / "docs/reference")
    for job in jobs.choices.values():
        job.add_argument("--inquest", type=Path, required=True, metavar="BINARY")
    options = parser.parse_args()
    for name, text in options.files(Program(options.inquest.absolute())).items():
        path = options.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
