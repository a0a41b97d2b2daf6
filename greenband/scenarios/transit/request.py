"""A task from a planner's settings and files."""

import math
from pathlib import Path

import numpy as np

from greenband.errors import UserError
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.feasibility import fewest_stops_through
from greenband.scenarios.transit.route_files import read_routes
from greenband.scenarios.transit.settings import Limits
from greenband.scenarios.transit.task import Task


def make_task(city: City, limits: Limits, kept: Routes, start: Routes) -> Task:
    """Limits that are not given follow today's network, or else the city's size."""
    today = list(start)
    for line in kept:
        if same := next((other for other in today if other in (line, line[::-1])), None):
            today.remove(same)
    lengths = [len(line) for line in kept + today]
    min_stops = limits.min_stops or 2
    max_stops = limits.max_stops or max([*lengths, min_stops, 0 if start else _usual_stops(city)])
    enough = max(math.ceil(3 * city.stop_count / max_stops), len(kept) + int(city.dead_end.sum()), len(kept) + 1)
    routes = limits.routes or (len(lengths) if start else enough)
    return Task(city, routes, min_stops, max_stops, limits.alpha, limits.transfer_min, kept, today)


def _usual_stops(city: City) -> int:
    """Enough to cross the city, and to reach the remotest stop from terminals with room to spare."""
    needed = fewest_stops_through(city)
    return round(max(8, 2 * math.sqrt(city.stop_count), 2 * needed.max(where=np.isfinite(needed), initial=0)))


def read_lines(file: str | None, city: City, strict: bool) -> Routes:
    return checked_lines(read_routes(Path(file).expanduser(), city), city, file, strict) if file else []


def checked_lines(lines: Routes, city: City, source: str, strict: bool) -> Routes:
    """Today's lines may break rules that the search can mend, but like kept ones they must follow the roads."""
    for number, line in enumerate(lines, 1):
        if faults := city.faults(line) if strict else city.road_faults(line):
            raise UserError(f"{source}: route {number} {faults[0]}")
    return lines
