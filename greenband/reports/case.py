"""One comparison of controllers, as the page shows it: a run, or several runs that met the same conditions."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from greenband.errors import UserError
from greenband.evaluation.comparison import Standing, compare
from greenband.reports.curves import progress_charts
from greenband.reports.exhibits import Chart
from greenband.reports.findings import Findings
from greenband.reports.words import called
from greenband.runs.folder import RunFolder
from greenband.runs.trial import Trial

Row = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """A run folder, for the foot of the page."""

    name: str
    facts: dict[str, Any]
    settings: dict[str, Any]
    summary: str


@dataclass(frozen=True)
class Case:
    findings: Findings
    rows: list[Row]  # every controller on the same seeds; none if the run is unfinished
    curves: list[Chart]
    sources: list[Source]

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        run, summary = RunFolder(path), path / "summary.txt"  # which a run writes last
        source = Source(
            name, run.facts, run.settings(), summary.read_text("utf-8", "replace") if summary.exists() else ""
        )
        try:
            rows, trials = run.rows() if source.summary else [], Trial.read_all(path)
            findings = (Findings.read(path) if rows else None) or _guess(source, rows)
            case = cls(findings, rows, [], [source])
            means = [(called(each.controller), float(case.values(each.controller).mean())) for each in case.standings]
        except (ValueError, LookupError, TypeError) as error:
            raise UserError(f"the results in {path} are damaged or incomplete: {error}") from None
        baseline = means[0] if len(means) > 1 else None
        case.curves.extend(
            progress_charts(path, trials, findings.winner, [findings.metric, *findings.columns], baseline)
        )
        return case

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources)

    @cached_property
    def standings(self) -> list[Standing]:
        """The first is the baseline."""
        return compare(self.rows, self.findings.metric, self.findings.pools) if self.rows else []

    @property
    def columns(self) -> list[str]:
        return [name for name in self.findings.columns if any(name in each.figures for each in self.standings)]

    @cached_property
    def seeds(self) -> list[int]:
        return sorted({row["seed"] for row in self.rows})

    @cached_property
    def subject(self) -> Standing:
        """What the run made; in an evaluation, the best rival of the baseline."""
        made = [standing for standing in self.standings if standing.controller == self.findings.subject]
        return self.best(made or self.standings[1:] or self.standings)

    def best(self, standings: list[Standing]) -> Standing:
        return min(standings, key=lambda each: np.nan_to_num(self.values(each.controller).mean(), nan=np.inf))

    def members(self, controller: str) -> list[str]:
        return self.findings.pools.get(controller, [controller])

    def values(self, controller: str) -> NDArray[np.float64]:
        """[repeat, seed] The metric; NaN where it has no value."""
        return np.array(
            [[self._values[member, seed] for seed in self.seeds] for member in self.members(controller)], float
        )

    @cached_property
    def _values(self) -> dict[tuple[str, int], float | None]:
        return {(row["controller"], row["seed"]): row[self.findings.metric] for row in self.rows}


def _guess(source: Source, rows: list[Row]) -> Findings:
    """For a folder without findings. Every job's rows begin with its metric."""
    kinds = int | float | None
    figures = [name for name, value in next(iter(rows), {}).items() if name != "seed" and isinstance(value, kinds)]
    return Findings(
        caption=Path(str(source.settings.get("scenario"))).name,
        metric=figures[0] if figures else "cost",
        columns=figures[1:],
        subject=source.facts.get("product"),
    )
