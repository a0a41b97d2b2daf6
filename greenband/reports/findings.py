"""What a run folder keeps for its report, beside the rows of results."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from greenband.errors import UserError
from greenband.reports.exhibits import Exhibit
from greenband.runs.folder import write_whole

FORMAT = 1
_NAME = "findings.json"


class Findings(BaseModel):
    format: int = FORMAT
    caption: str
    metric: str
    columns: list[str] = []
    subject: str | None = None  # the controller or pool that the run made
    pools: dict[str, list[str]] = {}
    about: dict[str, str] = {}  # a line on each built-in controller
    winner: int | None = None  # a trial's number
    notes: list[str] = []
    exhibits: list[Exhibit] = []

    def save(self, run: Path) -> None:
        write_whole(run / _NAME, self.model_dump_json())

    @classmethod
    def read(cls, run: Path) -> Self | None:
        if not (file := run / _NAME).exists():
            return None
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise UserError(f"{file} was written by a newer Greenband (format {stored['format']})")
            return cls.model_validate(stored)
        except (OSError, ValueError, LookupError, TypeError):
            raise UserError(f"{file} is damaged; without it, the report shows the table and the curves") from None


def move_recording(row: dict[str, Any], run: Path) -> None:
    """Take a row's recording out of it, and into the run folder."""
    file = _recording_file(run, row["controller"], row["seed"])
    file.unlink(missing_ok=True)  # that of an earlier winner
    if (recording := row.pop("recording", None)) is not None:
        file.parent.mkdir(exist_ok=True)
        write_whole(file, json.dumps(recording, separators=(",", ":")))


def read_recordings(run: Path, rows: Iterable[dict[str, Any]]) -> dict[str, dict[int, Any]]:
    recordings: dict[str, dict[int, Any]] = {}
    for row in rows:
        if (file := _recording_file(run, row["controller"], row["seed"])).exists():
            recordings.setdefault(row["controller"], {})[row["seed"]] = json.loads(file.read_bytes())
    return recordings


def _recording_file(run: Path, controller: str, seed: int) -> Path:
    """A controller's name may be a path, or anything else."""
    return run / "recordings" / f"{hashlib.sha256(controller.encode()).hexdigest()[:12]}-{seed}.json"
