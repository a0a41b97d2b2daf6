"""The interpretable controller's results: delay and throughput by epoch, and its weights."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.evaluation.statistics import bootstrap_interval
from greenband.reports.exhibits import Chart, Series
from greenband.reports.methods import by_method, with_margin
from greenband.reports.tables import titled

Curve = Mapping[str, Any]  # one repeat: its `method`, and `delay_s` and `throughput` by epoch

_NOTE = "Means over the repeats, each scored in SUMO on a seed of its own, with 95% intervals."


def epoch_charts(curves: Sequence[Curve]) -> Iterator[Chart]:
    for figure, title, unit in (("throughput", "Throughput", "vehicles"), ("delay_s", "Mean delay", "s")):
        series = []
        for method, repeats in by_method(curves).items():
            values = _stacked(repeats, figure)
            intervals = [interval for column in values.T if (interval := bootstrap_interval(column))]
            low, high = ([interval[side] for interval in intervals] for side in (0, 1))
            epochs, means = np.arange(values.shape[1]).tolist(), values.mean(axis=0).tolist()
            series.append(Series(name=method, x=[*epochs], y=[*means], low=low, high=high, style="marked"))
        yield Chart(title=f"{title} by epoch", x_label="epoch", y_label=f"{title} ({unit})", series=series, note=_NOTE)


def epoch_table(curves: Sequence[Curve]) -> str:
    rows: list[list[Any]] = []
    for method, repeats in by_method(curves).items():
        delays_s, throughput = _stacked(repeats, "delay_s").T, _stacked(repeats, "throughput").T
        shown = delays_s[0], delays_s[min(1, len(delays_s) - 1)], delays_s[-1]
        rows.append([method, len(repeats), *(with_margin(each, ".1f") for each in shown), with_margin(throughput[-1])])
    header = ["method", "repeats", "delay_s at first", "after one epoch", "at the end", "throughput at the end"]
    return titled(title="Learning by epoch", header=header, rows=rows, note=_NOTE)


def weight_tables(method: str, labels: Mapping[str, Any], weights: NDArray[Any]) -> list[str]:
    """`weights` is [light, feature, stage]. A feature without a label is padding."""
    return [
        titled(
            title=f"Weights of {light} ({method})",
            header=["feature", *(f"value of {stage}" for stage in names["stages"])],
            rows=[
                [feature, *(f"{weight:+.3f}" for weight in row[: len(names["stages"])])]
                for feature, row in zip(names["features"], own, strict=True)
                if feature
            ],
            note="The light asks for the stage whose column gives the highest weighted sum.",
        )
        for (light, names), own in zip(labels.items(), weights, strict=True)
    ]


def _stacked(repeats: Sequence[Curve], figure: str) -> NDArray[np.float64]:
    """[repeat, epoch], as far as all of them got."""
    epochs = min(len(repeat[figure]) for repeat in repeats)
    return np.array([repeat[figure][:epochs] for repeat in repeats], float)
