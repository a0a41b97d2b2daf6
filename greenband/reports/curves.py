"""Learning and search curves, from a run's TensorBoard events."""

import math
import struct
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from greenband.reports.exhibits import Chart, Series
from greenband.reports.words import quantity
from greenband.runs.trial import Trial

_MOST_TRIALS = 12
_MOST_POINTS = 400
_VALIDATION, _BEST = "validation_cost", "cost"

Curves = dict[str, dict[int, float]]  # by tag and step


def progress_charts(
    run: Path, trials: Sequence[Trial], winner: int | None, figures: Sequence[str], baseline: tuple[str, float] | None
) -> list[Chart]:
    """One chart for each of `figures` that was logged. The first is the metric, which validation measures."""
    ranked = sorted(trials, key=lambda each: (each.number != winner, math.inf if each.cost is None else each.cost))
    wanted = {_VALIDATION, _BEST, *figures}
    logged = [_read(run / "tensorboard" / trial.name, wanted) for trial in ranked[:_MOST_TRIALS]]
    tags = [tag for tag in next(iter(logged), {}) if tag != _BEST]
    if _VALIDATION not in tags and (figures[0] == _BEST or not tags):
        tags.insert(0, _BEST)

    charts = []
    for tag in sorted(tags, key=lambda tag: tag != _VALIDATION):
        shown = quantity(figures[0] if tag == _VALIDATION else tag.rpartition("/")[2])
        when = (
            "on validation seeds" if tag == _VALIDATION else "in training" if _VALIDATION in tags else "in the search"
        )
        series = [_series(curves[tag], rank, len(logged)) for rank, curves in enumerate(logged) if tag in curves]
        note = "The best of these is kept. It is judged above on other seeds." if tag == _VALIDATION else ""
        if baseline and tag == figures[0] and series:
            ends = [series[0].x[0], series[0].x[-1]]
            series.append(Series(name=f"{baseline[0]}, from the table", x=ends, y=[baseline[1]] * 2, colour="grey"))
        title = f"{shown.title.partition(' (')[0]} {when}"
        charts += [Chart(title=title, x_label="Steps", y_label=shown.title, series=series, note=note)] if series else []
    return charts + _trial_chart(trials, winner)


def _series(curve: dict[int, float], rank: int, count: int) -> Series:
    x = list(curve)[:: -math.ceil(len(curve) / _MOST_POINTS)][::-1]
    y = [curve[step] for step in x]
    if rank:
        return Series(name="other trials", x=[*x], y=[*y], style="thin", colour="grey")
    return Series(name="best trial" if count > 1 else "", x=[*x], y=[*y], style="marked" if len(x) < 30 else "line")


def _trial_chart(trials: Sequence[Trial], winner: int | None) -> list[Chart]:
    costs = {trial.number: trial.cost for trial in trials if trial.cost is not None}
    if len(costs) < 4 or winner not in costs:
        return []
    best = Series(name="best trial", x=[winner], y=[costs.pop(winner)], style="points")
    rest = Series(name="other trials", x=[*costs], y=[*costs.values()], style="points", colour="grey")
    return [Chart(title="Cost of each trial", x_label="Trial", y_label="Cost", series=[best, rest])]


def _read(folder: Path, names: Collection[str]) -> Curves:
    from tensorboard.compat.proto.event_pb2 import Event

    curves: Curves = {}
    hints = [name.encode() for name in names]
    for file in sorted(folder.glob("events.*")):
        begun = False
        for event in (Event.FromString(record) for record in _records(file) if any(hint in record for hint in hints)):
            for value in event.summary.value:
                if value.HasField("simple_value") and value.tag.rpartition("/")[2] in names:
                    if not begun:  # a trial that went back to a checkpoint withdrew what came after it
                        kept = {tag: {s: y for s, y in each.items() if s < event.step} for tag, each in curves.items()}
                        curves, begun = {tag: each for tag, each in kept.items() if each}, True
                    curves.setdefault(value.tag, {})[event.step] = value.simple_value
    return curves


def _records(file: Path) -> Iterator[bytes]:
    """TensorBoard's own reader works out checksums in Python, which takes seconds for a training run."""
    content, start = file.read_bytes(), 0
    while start + 12 <= len(content):
        end = start + 12 + struct.unpack_from("<Q", content, start)[0]  # after the length and its checksum
        if end <= len(content):
            yield content[start + 12 : end]
        start = end + 4
