"""The Pareto front of bus networks: its sheet, its picture and its part of the report."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from greenband.evaluation.transit import Network, pareto_front
from greenband.reports.exhibits import Chart, Exhibit, Series, Table

_SHEET, _PICTURE = "front.csv", "front.png"
_COLUMNS = ("mean_trip_min", "route_time_min", "alpha", "method", "routes")


def write_front(run: Path, title: str, networks: Sequence[Network]) -> Iterator[str]:
    """Write the two files from networks that have `_COLUMNS`, and give lines to print."""
    front = pareto_front(networks)
    with (run / _SHEET).open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
        table.writeheader()
        table.writerows(front)
    _draw(run / _PICTURE, title, networks, front)
    yield f"\nCosts at different alphas do not compare, so choose from the Pareto front ({_SHEET}, {_PICTURE}):"
    lines = ("{alpha:5.2f}  {mean_trip_min:13.2f}  {route_time_min:14.1f}  {routes}".format(**each) for each in front)
    yield "\n".join(["alpha  mean_trip_min  route_time_min  routes", *lines])


def front_exhibits(run: Path) -> Iterator[Exhibit]:
    if not (file := run / _SHEET).exists():
        return
    front = list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
    route_min, trip_min = ([float(each[name]) for each in front] for name in ("route_time_min", "mean_trip_min"))
    yield Chart(
        title="Quicker trips cost longer routes",
        x_label="Route time (min)",
        y_label="Mean trip (min)",
        series=[Series(name="", x=list(route_min), y=list(trip_min), style="marked")],
        note="The Pareto front. Costs at different alphas do not compare, so choose a network from here.",
    )
    rows = zip((each["routes"] for each in front), route_min, trip_min, strict=True)
    header = ["File", "Route time (min)", "Mean trip (min)"]
    yield Table(title="The networks on the front", header=header, rows=[list(row) for row in rows])


def _draw(file: Path, title: str, networks: Sequence[Network], front: Sequence[Network]) -> None:
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.add_subplot(xlabel="route time (min)", ylabel="mean trip (min)")
    axes.set_title(title, parse_math=False)
    axes.plot(*_points(front), color="0.6", zorder=1, label="front, with each point's alpha")
    for method in dict.fromkeys(network["method"] for network in networks):
        axes.scatter(*_points([network for network in networks if network["method"] == method]), label=method)
    for network, *point in zip(front, *_points(front), strict=True):
        axes.annotate(f"{network['alpha']:.2g}", tuple(point), (5, 5), textcoords="offset points", fontsize=8)
    axes.legend(frameon=False)
    figure.savefig(file, dpi=150)


def _points(networks: Sequence[Network]) -> list[list[float]]:
    return [[network[name] for network in networks] for name in ("route_time_min", "mean_trip_min")]
