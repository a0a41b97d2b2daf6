"""Bus networks and the Pareto front, for the report."""

import csv
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from greenband.reports.exhibits import Chart, Exhibit, Picture, Series, Table
from greenband.reports.transit import draw_routes
from greenband.reports.words import capital, the
from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.task import Task

_MOST_NETWORKS = 3


def network_exhibits(task: Task, networks: Mapping[str, Routes]) -> Iterator[Exhibit]:
    """A map of each network that can be driven, beside a list of its routes."""
    city = task.city
    drivable = {name: routes for name, routes in networks.items() if routes and not any(map(city.road_faults, routes))}
    for name, routes in list(drivable.items())[:_MOST_NETWORKS]:
        kept = len(task.keep) if routes[: len(task.keep)] == task.keep else 0
        with tempfile.TemporaryDirectory() as scratch:
            draw_routes(file := Path(scratch, "routes.png"), city, routes, kept)
            yield Picture.of(f"{capital(the(name))} on the map", file)
        rows: list[list[str | int | float | None]] = [
            [number, " \N{EN DASH} ".join(str(city.ids[stop]) for stop in route), city.times_min(route)[-1]]
            for number, route in enumerate(routes, 1)
        ]
        yield Table(title=f"{capital(the(name))}, stop by stop", header=["Route", "Stops", "One way (min)"], rows=rows)


def front_exhibits(file: Path) -> Iterator[Exhibit]:
    if not file.exists():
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
