"""The program that holds one SUMO world, and answers calls that arrive pickled on its standard input.

It imports little, so that it starts quickly and never meets Ray's libraries. It ends when its input closes.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libsumo prints, even as it is imported
    from libsumo import FatalTraCIError, TraCIException

    from greenband.sim.sumo.world import World

    with suppress(EOFError, BrokenPipeError):
        world = World(*pickle.load(sys.stdin.buffer))
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump(getattr(world, method)(*arguments), replies)
            except (TraCIException, FatalTraCIError) as error:
                sys.exit(f"Error: {error}")
            replies.flush()


if __name__ == "__main__":
    main()
