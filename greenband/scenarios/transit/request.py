"""A task from a planner's settings and files."""

import math
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.route_files import read_routes
from greenband.scenarios.transit.task import Task


def make_task(
    city: City,
    routes: int | None,
    min_stops: int | None,
    max_stops: int | None,
    alpha: float,
    transfer_min: float,
    start: str | None,
    keep: str | None,
) -> Task:
    """Limits that are not given follow today's network, or else the city's size."""
    kept, today = _read_lines(keep, city, strict=True), _read_lines(start, city, strict=False)
    for line in kept:
        if same := next((other for other in today if other in (line, line[::-1])), None):
            today.remove(same)
    lengths = [len(line) for line in kept + today]
    usual_stops = [] if start else [max(8, round(2 * math.sqrt(city.stop_count)))]
    max_stops = max_stops or max(lengths + usual_stops + [min_stops or 2])
    usual_routes = len(lengths) if start else max(math.ceil(3 * city.stop_count / max_stops), len(kept) + 1)
    return Task(city, routes or usual_routes, min_stops or 2, max_stops, alpha, transfer_min, kept, today)


def _read_lines(file: str | None, city: City, strict: bool) -> Routes:
    """Today's lines may break rules that the search can mend, but like kept ones they must follow the roads."""
    lines = read_routes(Path(file).expanduser(), city) if file else []
    for number, line in enumerate(lines, 1):
        if faults := city.faults(line) if strict else city.road_faults(line):
            raise UserError(f"{file}: route {number} {faults[0]}")
    return lines
