"""The `ctd` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line, which then handles Ctrl-C itself."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["ctd", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
