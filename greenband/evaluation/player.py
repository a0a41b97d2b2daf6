"""One of the `Players`, as its own process sees it."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from greenband.evaluation.players import Scorer
from greenband.sim.outcome import Outcome
from greenband.sim.sumo.engine import SumoEngine


class Player:
    def __init__(self) -> None:
        tempfile.tempdir = str(Path.cwd())  # our parent removes this folder, however we end
        SumoEngine.host = _ThisProcess

    def start(self, scorer: Scorer, seeds: Sequence[int], engine: str) -> Outcome:
        """Play the first seed. On one core, a scorer opens one world at a time, which is all that libsumo allows."""
        self._outcomes = scorer(seeds, engine, 1)
        return self.play()

    def play(self) -> Outcome:
        return next(self._outcomes)


class _ThisProcess:
    """Holds a world as `SumoProcess` does."""

    def __init__(self, served: str, folder: Path, log: Path, *arguments: object) -> None:
        os.chdir(folder)
        self._world, self._answer = resolve_name(served)(*arguments), None

    def send(self, method: str, *arguments: object) -> None:
        self._answer = getattr(self._world, method)(*arguments)

    def receive(self) -> Any:
        return self._answer

    def close(self) -> None:
        os.chdir(tempfile.gettempdir())
