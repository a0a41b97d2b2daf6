"""Bus networks, for the report."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from greenband.reports.exhibits import Exhibit, Picture, Table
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
