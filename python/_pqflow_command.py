"""The `pqflow` command that the wheel installs. It is outside the package so as not to wait for its import."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "pqflow", "lib", "pqflow")
    # Python ignores these, and a program that it starts would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["pqflow", *sys.argv[1:]])
