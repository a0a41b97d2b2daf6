"""Results as plain text."""

from collections.abc import Sequence
from typing import Any

from greenband.evaluation.comparison import Standing
from greenband.evaluation.statistics import bootstrap_interval
from greenband.runs.study import mean_cost
from greenband.runs.trial import Trial

_SHOWN = 12


def comparison_table(standings: Sequence[Standing], metric: str, columns: Sequence[str]) -> str:
    baseline = standings[0]
    styles = {name: _style([each.figures.get(name) for each in standings]) for name in (metric, *columns)}
    style = styles[metric].replace(".0f", ".2f")  # differences are means
    lines = [["controller", metric, f"vs {baseline.controller}", "95% interval", "worst seed", *columns]]
    for standing in standings:
        figures = standing.figures
        lines.append(
            [
                standing.controller,
                _number(figures.get(metric), style),
                _number(standing.difference, f"+{style}"),
                _interval(standing.interval, f"+{style}"),
                _number(standing.worst, style) if standing.runs > 1 else "",
                *(_count_or_number(figures.get(name), standing.runs, styles[name]) for name in columns),
            ]
        )
    note = f"\nInterquartile means over {baseline.runs} seeds; differences are means, seed for seed."
    return aligned(lines) + (note if baseline.runs > 1 else "")


def study_table(ranking: Sequence[Sequence[Trial]]) -> str:
    """The best candidates, with their cost on validation seeds and, for finalists, on fresh ones."""
    seeds_differ = len({trials[0].point["seed"] for trials in ranking}) > 1
    names = [name for name in ranking[0][0].point if name != "seed" or seeds_differ]
    lines = [["trial", *names, "cost", "95% interval", "confirmed", "stopped at"]]
    for trials in ranking[:_SHOWN]:
        first = trials[0]
        confirmed = [trial.confirmed_cost for trial in trials if trial.confirmed_cost is not None]
        lines.append(
            [
                str(first.number) if len(trials) == 1 else f"{first.number}-{trials[-1].number}",
                *(_setting(first.point[name]) for name in names),
                f"{mean_cost(trials):.5g}",
                _interval(bootstrap_interval([mean_cost([trial]) for trial in trials]), ".5g"),
                f"{sum(confirmed) / len(confirmed):.5g}" if confirmed else "",
                f"{first.progress:.0%}" if first.status == "stopped" else "",
            ]
        )
    return aligned(lines) + (f"\n...and {len(ranking) - _SHOWN} more" if len(ranking) > _SHOWN else "")


def failure_line(trial: Trial) -> str:
    point = " ".join(f"{name}={_setting(value)}" for name, value in trial.point.items())
    return f"Trial {trial.number} ({point}) failed: {trial.error}"


def titled(title: str, header: list[str], rows: list[list[Any]], note: str) -> str:
    """A table to print under another, after an empty line."""
    return f"\n{title}\n{aligned([header, *([str(cell) for cell in row] for row in rows)])}\n{note}"


def aligned(lines: list[list[str]]) -> str:
    """Names to the left and figures to the right, without the columns that hold nothing."""
    first, *rest = (column for column in zip(*lines, strict=True) if any(column[1:] or column))
    padded = [_pad(first, "<"), *(_pad(column, ">") for column in rest)]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _pad(column: Sequence[str], side: str) -> list[str]:
    width = max(map(len, column))
    return [f"{cell:{side}{width}}" for cell in column]


def _style(column: Sequence[float | None]) -> str:
    """A column's figures all get the same decimals: none if they are whole, and one more if they are small."""
    values = [value for value in column if value is not None]
    return ".0f" if not any(value % 1 for value in values) else ".3f" if max(map(abs, values)) < 1 else ".2f"


def _number(value: float | None, style: str) -> str:
    return "" if value is None else f"{value:{style}}"


def _count_or_number(value: float | None, runs: int, style: str) -> str:
    return f"{value}/{runs}" if isinstance(value, int) else _number(value, style)


def _interval(interval: tuple[float, float] | None, style: str) -> str:
    return f"[{interval[0]:{style}}, {interval[1]:{style}}]" if interval else ""


def _setting(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
