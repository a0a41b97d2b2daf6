"""Trajectories, and the curves of robustness to noise."""

from collections.abc import Mapping, Sequence
from typing import Any

from greenband.reports.exhibits import Chart, Series


def time_space_chart(controller: str, recording: Mapping[str, Any]) -> Chart:
    series = [
        Series(name=kind, x=times_s, y=places_m, style="thin", colour="grey" if kind == "human" else "green")
        for kind, (times_s, places_m) in recording["lines"].items()
        if times_s
    ]
    times_s = [end for start_s, end_s in recording["reds_s"] for end in (max(start_s, 0), max(end_s, 0), None)]
    series.append(
        Series(name="red", x=times_s, y=[0.0, 0.0, None] * len(recording["reds_s"]), style="thick", colour="red")
    )
    title = f"{controller}: the kerb lane of approach {recording['name']}"
    return Chart(title=title, x_label="time, s", y_label="distance past the stop line, m", series=series)


def noise_charts(points: Sequence[Mapping[str, Any]]) -> list[Chart]:
    """Each point has `curve` (noise or bias), `level`, `adoption`, `engine` and `co2`, the change from `idm`."""
    charts = []
    for curve, title, label in (("noise", "Control noise N(0, s²)", "s"), ("bias", "Bias noise N(m, 0.3)", "m")):
        lines: dict[tuple[float, bool], list[Mapping[str, Any]]] = {}
        for point in points:
            if point["curve"] == curve:
                lines.setdefault((point["adoption"], point["engine"] == "sumo"), []).append(point)
        series = [
            Series(
                name=f"{adoption:.0%} adoption",
                x=[point["level"] for point in own],
                y=[100 * point["co2"] for point in own],
                style="points" if in_sumo else "line",
            )
            for (adoption, in_sumo), own in lines.items()
        ]
        note = "Lines are from the fast engine, and points from SUMO."
        charts.append(Chart(title=title, x_label=f"{label}, m/s²", y_label="CO2 from idm, %", series=series, note=note))
    return charts
