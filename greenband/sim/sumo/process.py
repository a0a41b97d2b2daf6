"""Our end of one SUMO world's process."""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from greenband.errors import UserError
from greenband.scenarios.tools import first_error

WORLD = "greenband.sim.sumo.world:World"


class WorldProcess:
    """Calls are sent without waiting, so that worlds work side by side."""

    def __init__(self, folder: Path, log: Path, *world_arguments: object, world_class: str = WORLD) -> None:
        # multiprocessing would import the user's main module again, and with it perhaps Ray.
        command = [sys.executable, "-m", "greenband.sim.sumo.server", world_class]
        with log.open("wb") as errors:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=errors)
        self._calls, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._log = log
        self._unanswered = 0
        self._write(world_arguments)

    def send(self, method: str, *arguments: object) -> None:
        self._write((method, arguments))
        self._unanswered += 1

    def receive(self) -> Any:
        """Wait for the answer to the latest call."""
        answer = None
        try:
            while self._unanswered:
                answer = pickle.load(self._replies)
                self._unanswered -= 1
        except EOFError:
            status, log = self._process.wait(), self._log.read_text(encoding="utf-8", errors="replace")
            if error := first_error(log):
                raise UserError(error) from None
            raise RuntimeError(f"SUMO ended with status {status}: {log[-2000:]}") from None
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _write(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `receive` reports why
            pickle.dump(message, self._calls)
            self._calls.flush()
