"""The program that holds one SUMO world, of the class it is given, and answers calls that arrive pickled on its input.

It imports little, so that it starts quickly and never meets Ray's libraries. It ends when its input closes.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress
from pkgutil import resolve_name


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libsumo prints, even as it is imported
    from libsumo import FatalTraCIError, TraCIException

    with suppress(EOFError, BrokenPipeError):
        world = resolve_name(sys.argv[1])(*pickle.load(sys.stdin.buffer))
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump(getattr(world, method)(*arguments), replies)
            except (TraCIException, FatalTraCIError) as error:
                sys.exit(f"Error: {error}")
            replies.flush()


if __name__ == "__main__":
    main()
