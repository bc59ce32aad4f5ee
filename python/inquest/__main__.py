"""`python -m inquest` runs the program."""

import os
import signal
import sys

from ._binary import find_binary
from ._errors import InquestError


def main() -> int:
    # Python ignores these, and the program and its own children would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        binary = find_binary()
        os.execv(binary, [binary, *sys.argv[1:]])
    except (InquestError, OSError) as error:
        print(f"inquest: {error}", file=sys.stderr)
        return 127


if __name__ == "__main__":
    raise SystemExit(main())
