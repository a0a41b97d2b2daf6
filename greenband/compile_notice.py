"""The message that kernels are being compiled. A process whose output is never shown passes it on instead."""

import sys
from collections.abc import Callable
from functools import cache


@cache
def announce() -> None:
    print("Compiling kernels (once per installation)...", file=sys.stderr, flush=True)


listeners: list[Callable[[], object]] = [announce]


def notify() -> None:
    for listener in listeners:
        listener()
