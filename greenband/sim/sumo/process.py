"""Our end of a process that holds libsumo."""

import logging
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from greenband.compile_notice import notify
from greenband.errors import UserError
from greenband.scenarios.tools import first_error
from greenband.sim.sumo.server import COMPILING


class SumoProcess:
    """It serves one object of the class `module:Name`. Calls are sent without waiting, so that several work at once."""

    def __init__(self, served: str, folder: Path, log: Path, *arguments: object) -> None:
        # multiprocessing would import the user's main module again, and with it perhaps Ray.
        command = [sys.executable, "-m", "greenband.sim.sumo.server", served]
        with log.open("wb") as errors:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=errors)
        self._calls, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._log = log
        self._unanswered = 0
        self._write(arguments)

    def send(self, method: str, *arguments: object) -> None:
        self._write((method, arguments))
        self._unanswered += 1

    def receive(self) -> Any:
        """Wait for the answer to the latest call."""
        answer = None
        try:
            while self._unanswered:
                answer = pickle.load(self._replies)
                if answer is COMPILING:
                    notify()
                elif isinstance(answer, logging.LogRecord):
                    logging.getLogger(answer.name).handle(answer)
                elif isinstance(answer, UserError):
                    raise answer
                else:
                    self._unanswered -= 1
        except EOFError:
            status, log = self._process.wait(), self._log.read_text(encoding="utf-8", errors="replace")
            if error := first_error(log):
                raise UserError(error) from None
            raise RuntimeError(f"the process that holds SUMO ended with status {status}: {log[-2000:]}") from None
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _write(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `receive` reports why
            pickle.dump(message, self._calls)
            self._calls.flush()
