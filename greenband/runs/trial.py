"""What the run folder keeps of one trial."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from greenband.runs.folder import write_whole

RECORD = "trial.json"


@dataclass
class Trial:
    number: int
    group: int  # trials of one point of the space share it
    repeat: int
    point: dict[str, Any]  # the settings that the space chose, and the seed
    status: Literal["unfinished", "finished", "stopped", "failed"] = "unfinished"  # a scheduler stops laggards
    progress: float = 0.0
    cost: float | None = None
    confirmed_cost: float | None = None  # on fresh seeds, for finalists
    error: str | None = None
    checkpoint: str | None = None  # under the run's storage
    node: str | None = None  # Ray's id of the node that ran it last
    work_s: float = 0.0  # wall time in its task's steps

    @property
    def name(self) -> str:
        return f"trial-{self.number:03d}"

    def folder(self, run: Path) -> Path:
        return run / "trials" / self.name

    def save(self, run: Path) -> None:
        self.folder(run).mkdir(parents=True, exist_ok=True)
        write_whole(self.folder(run) / RECORD, json.dumps(asdict(self), indent=2) + "\n")

    @classmethod
    def read_all(cls, run: Path) -> list[Self]:
        trials = [cls(**json.loads(file.read_bytes())) for file in run.glob(f"trials/*/{RECORD}")]
        return sorted(trials, key=lambda trial: trial.number)
