"""Bus routes as GeoJSON, and as a sheet of their stops."""

import json
from pathlib import Path

from greenband.counting import counted
from greenband.errors import UserError
from greenband.exports.sheets import write_sheet
from greenband.runs.product import Product
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.route_files import read_routes


def write_geojson(product: Product, file: Path) -> str:
    city, routes = _network(product)
    if city.position is None:
        raise UserError(f"the stops of {city.name} have no coordinates, which GeoJSON needs; export to csv")
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "LineString", "coordinates": city.position[route].tolist()},
            "properties": {
                "route": number,
                "stops": [city.ids[stop] for stop in route],
                "time_min": city.times_min(route)[-1],
            },
        }
        for number, route in enumerate(routes, 1)
    ]
    file.write_text(json.dumps({"type": "FeatureCollection", "features": features}) + "\n", encoding="utf-8")
    plane = "" if city.geographic else " The coordinates are the city's own x and y, not longitude and latitude."
    return f"{counted(len(routes), 'route')}, drawn straight from stop to stop.{plane}"


def write_stop_list(product: Product, file: Path) -> str:
    city, routes = _network(product)
    axes = ("lon", "lat") if city.geographic else ("x", "y")
    rows = [
        {"route": number, "order": order, "stop": city.ids[stop], "time_min": time_min}
        | ({} if city.position is None else dict(zip(axes, city.position[stop].tolist(), strict=True)))
        for number, route in enumerate(routes, 1)
        for order, (stop, time_min) in enumerate(zip(route, city.times_min(route), strict=True), 1)
    ]
    write_sheet(file, rows)
    return f"{counted(len(routes), 'route')}, with a row for each stop."


def _network(product: Product) -> tuple[City, Routes]:
    city = load_city(product.settings.scenario)
    routes = read_routes(product.file, city)
    faults = [f"route {number} {fault}" for number, route in enumerate(routes, 1) for fault in city.road_faults(route)]
    if faults or not routes:
        raise UserError(f"{product.file}: {next(iter(faults), 'it holds no route')}")
    return city, routes
