"""What a verb returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from greenband.evaluation.comparison import Standing, compare
from greenband.jobs.job import Job, Row
from greenband.reports.tables import comparison_table
from greenband.runs.trial import Trial


@dataclass(frozen=True)
class Result:
    """Printing it gives the table that the command prints."""

    rows: list[Row] = field(repr=False)  # one for each controller and seed
    standings: list[Standing] = field(repr=False)  # one for each line of the table
    text: str = field(repr=False)
    folder: Path | None = None
    trials: Sequence[Trial] = field(default=(), repr=False)

    @classmethod
    def of(cls, job: Job[Any], rows: list[Row], pools: Mapping[str, Sequence[str]] | None = None) -> Self:
        standings = compare(rows, job.metric, pools)
        engine = f", engine={rows[0]['engine']}" if "engine" in rows[0] else ""
        table = comparison_table(standings, job.metric, job.columns)
        return cls(rows, standings, "\n".join([f"{job.caption()}{engine}", table, *job.remarks(rows)]))

    def __str__(self) -> str:
        return self.text
