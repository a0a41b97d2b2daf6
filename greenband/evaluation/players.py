"""Processes that each play whole runs in SUMO, controller included.

A controller in our own process waits for SUMO every second, and SUMO for it. This is about twice as fast on two cores.
"""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from greenband.sim.outcome import Outcome
from greenband.sim.sumo.process import SumoProcess

Scorer = Callable[[Sequence[int], str, int], Iterator[Outcome]]  # from seeds, an engine and cpus


class Players:
    """They start on first use, which takes seconds, and stay until this object is closed or dropped."""

    def __init__(self) -> None:
        self._idle: list[SumoProcess] = []
        self._held = ExitStack()
        weakref.finalize(self, self._held.close)

    def score(self, scorer: Scorer, seeds: Sequence[int], engine: str, cpus: int) -> Iterator[Outcome]:
        """`scorer` is pickled, and must not import Ray or any code of the user's."""
        count = min(cpus, len(seeds))
        try:
            busy = [self._idle.pop() if self._idle else self._start() for _ in range(count)]
            for number, process in enumerate(busy):
                process.send("start", scorer, seeds[number::count], engine)
            for number in range(len(seeds)):
                process = busy[number % count]
                outcome = process.receive()
                if number + count < len(seeds):
                    process.send("play")
                yield outcome
        except BaseException:
            self.close()  # some are in the middle of a run
            raise
        self._idle += busy

    def close(self) -> None:
        self._idle.clear()
        self._held.close()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Players, ()  # a job that holds them may be sent to another machine

    def _start(self) -> SumoProcess:
        folder = Path(self._held.enter_context(tempfile.TemporaryDirectory(prefix="greenband-")))
        process = SumoProcess("greenband.evaluation.player:Player", folder, folder / "errors.log")
        return self._held.enter_context(closing(process))
