"""The top of the page: better or not, by how much, and how sure."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from greenband.counting import counted
from greenband.evaluation.comparison import Standing
from greenband.evaluation.eco_savings import co2_by_approach
from greenband.evaluation.statistics import bootstrap_interval, ratio_interval
from greenband.reports.case import Case
from greenband.reports.words import capital, percent, quantity, the

Tone = Literal["better", "worse", "unsure"]
_HARMS = {
    "gridlock": "ended in gridlock: a vehicle stood for 10 minutes",
    "collisions": "had a collision",
    "red_runs": "had a vehicle run a red light",
}
_ENOUGH_SEEDS = 5  # with fewer, the bootstrap's interval is too narrow
_RUNS = "paired runs"


class Tile(NamedTuple):
    question: str
    figure: str
    detail: str


@dataclass(frozen=True)
class Answer:
    tone: Tone
    verdict: str
    headline: str
    tiles: list[Tile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Change(NamedTuple):
    share: float  # of the other controller's mean
    interval: tuple[float, float] | None
    wins: int
    pairs: int
    unit: str  # what was paired

    @property
    def tone(self) -> Tone:
        low, high = self.interval or (self.share, self.share)
        return "better" if high < 0 else "worse" if low > 0 else "unsure"


def answer(case: Case) -> Answer:
    if not case.rows:
        return Answer("unsure", "Unfinished", "This run has no results yet; greenband resume finishes it")
    subject, baseline, metric = case.subject, case.standings[0], quantity(case.findings.metric)
    name, other, warnings = the(subject.controller), the(baseline.controller), _warnings(case, subject)
    mean, other_mean = (float(case.values(each.controller).mean()) for each in (subject, baseline))
    if subject is baseline or not (np.isfinite(mean) and other_mean > 0):
        figures = [each for each in case.findings.columns if isinstance(subject.figures.get(each), float)][:3]
        tiles = [Tile(capital(quantity(each).words), quantity(each).of(subject.figures[each]), "") for each in figures]
        headline = f"{capital(metric.words)} is {metric.of(mean)} with {name}"
        if tiles and not metric.unit:  # a bare cost means little alone
            headline = f"{tiles[0].question} is {tiles[0].figure} with {name}"
        return Answer("unsure", "No baseline" if subject is baseline else "No comparison", headline, tiles, warnings)

    change = _change(case, subject, baseline)
    headline = f"{capital(metric.words)} is {_in_words(change.share)} with {name} than with {other}"
    if change.tone == "unsure":
        headline = f"No clear difference in {metric.words} between {name} and {other}"
    size = f"{metric.of(other_mean)} → {metric.of(mean)}"
    tiles = [Tile("By how much", size, f"Mean {metric.words} with {other}, then with {name}."), _sureness(change)]
    own = {baseline.controller, subject.controller, *case.members(subject.controller)}
    if rivals := [
        each for each in case.standings if each.controller not in own and each.figures.get(case.findings.metric)
    ]:
        tiles.append(_against(case, case.best(rivals)))

    verdict = {"better": "Better", "worse": "Worse", "unsure": "No clear difference"}[change.tone]
    if change.tone == "better" and warnings:
        return Answer("unsure", "Better, with a warning", headline, tiles, warnings)
    if change.tone != "unsure" and change.unit == _RUNS and len(case.seeds) < _ENOUGH_SEEDS:
        verdict += " in one run" if len(case.seeds) == 1 else f" on {len(case.seeds)} seeds"
    return Answer(change.tone, verdict, headline, tiles, warnings)


def _change(case: Case, subject: Standing, other: Standing) -> _Change:
    """The interval is over seeds or, where a run covers more approaches than there are seeds, over those."""
    totals = co2_by_approach(case.rows)
    if len(next(iter(totals.values()), ())) > len(case.seeds):
        after, before = (
            np.array([totals[name] for name in case.members(each.controller)]) for each in (subject, other)
        )
        before = before.mean(axis=0)
        share, wins = after.mean() / before.mean() - 1, (after.mean(axis=0) < before).sum()
        return _Change(float(share), ratio_interval(after, before), int(wins), len(before), "approaches")
    reference = case.values(other.controller).mean(axis=0)
    shares = (case.values(subject.controller) - reference) / reference.mean()
    return _Change(float(shares.mean()), bootstrap_interval(shares), int((shares < 0).sum()), shares.size, _RUNS)


def _in_words(share: float) -> str:
    return f"{percent(share)} {'lower' if share < 0 else 'higher'}"


def _sureness(change: _Change) -> Tile:
    if not change.interval:
        return Tile("How sure", "One run each", "Where chance plays a part, more seeds give an interval.")
    low, high = change.interval
    span = f"{_in_words(low)} to {_in_words(high)}"
    if change.tone != "unsure":
        span = f"{percent(min(low, high, key=abs))} to {_in_words(max(low, high, key=abs))}"
    few = " So few make it too narrow." if change.pairs < _ENOUGH_SEEDS else ""
    return Tile("How sure", span, f"The 95% interval. Lower in {change.wins} of {change.pairs} {change.unit}.{few}")


def _against(case: Case, rival: Standing) -> Tile:
    change, metric = _change(case, case.subject, rival), quantity(case.findings.metric)
    figure = "No clear difference" if change.tone == "unsure" else _in_words(change.share)
    mean = metric.of(float(case.values(rival.controller).mean()))
    return Tile("Against the best of the rest", figure, f"That is {the(rival.controller)}, with {mean}.")


def _warnings(case: Case, subject: Standing) -> list[str]:
    name, runs, warnings = the(subject.controller), subject.runs, []
    own = [row for row in case.rows if row["controller"] in case.members(subject.controller)]
    for figure, harm in _HARMS.items():
        if count := sum(bool(row.get(figure)) for row in own):
            warnings.append(f"With {name}, {count} of {counted(runs, 'run')} {harm}.")
    if broken := runs - subject.figures.get("feasible", runs):
        warnings.append(f"With {name}, {broken} of {counted(runs, 'result')} broke the limits that were set.")
    if engines := {str(row["engine"]) for row in case.rows if not row.get("engine", "sumo").startswith("sumo")}:
        warnings.append(f"These figures come from engine={min(engines)}, not from SUMO.")
    return warnings
