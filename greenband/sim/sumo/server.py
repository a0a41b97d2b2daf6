"""The program that holds libsumo and one object, of the class it is given, and answers pickled calls on its input.

It imports little, so that it starts quickly and never meets Ray's libraries. It ends when its input closes.
"""

import logging
import os
import pickle
import signal
import sys
from contextlib import suppress
from logging.handlers import QueueHandler
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any, cast

from greenband.compile_notice import listeners
from greenband.errors import UserError

COMPILING = ...  # sent ahead of an answer that has to wait for a kernel


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libsumo prints, even as it is imported
    from libsumo import FatalTraCIError, TraCIException

    def reply(answer: object) -> None:
        pickle.dump(answer, replies)
        replies.flush()

    logging.root.addHandler(QueueHandler(cast(Any, SimpleNamespace(put_nowait=reply))))
    listeners[:] = [lambda: reply(COMPILING)]
    with suppress(EOFError, BrokenPipeError):
        served = resolve_name(sys.argv[1])(*pickle.load(sys.stdin.buffer))
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                reply(getattr(served, method)(*arguments))
            except UserError as error:
                reply(error)
            except (TraCIException, FatalTraCIError) as error:
                sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
