"""The command line: parse, call, print."""

import signal
import sys

from greenband.cli.verbs import app
from greenband.errors import UserError


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinds as Ctrl-C does, so nothing is left running
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
