"""routes.json: {"routes": [[stop id, ...], ...]}, in the city's own ids."""

import json
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.tables import read_text
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.folder import MOST_ROUTE_STOPS, MOST_ROUTES
from greenband.scenarios.transit.stop_ids import StopIndex

ROUTES_NAME = "routes.json"


def read_routes(path: Path, city: City) -> Routes:
    """Read a routes file, or that of a run folder."""
    file = path / ROUTES_NAME if path.is_dir() else path
    try:
        content = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not JSON: {error}") from None
    routes = content.get("routes") if isinstance(content, dict) else content
    if not isinstance(routes, list) or not all(isinstance(route, list) for route in routes):
        raise UserError(f'{file} must hold {{"routes": [[stop id, ...], ...]}}')
    if len(routes) > MOST_ROUTES or max(map(len, routes), default=0) > MOST_ROUTE_STOPS:
        raise UserError(f"{file} has over {MOST_ROUTES:,} routes, or one with over {MOST_ROUTE_STOPS} stops")
    index = StopIndex(city.ids)
    return [[index.find(stop, f"{file} route {number}") for stop in route] for number, route in enumerate(routes, 1)]


def write_routes(file: Path, city: City, routes: Routes) -> None:
    lines = ",\n".join("  " + json.dumps([city.ids[stop] for stop in route], ensure_ascii=False) for route in routes)
    file.write_text(f'{{"routes": [\n{lines}\n]}}\n', encoding="utf-8")
