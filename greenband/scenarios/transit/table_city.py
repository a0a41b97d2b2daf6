"""A city from tables of nodes, links and demand."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from greenband.errors import UserError
from greenband.scenarios.tables import Row, read_table
from greenband.scenarios.transit.city import City, check_stop_count
from greenband.scenarios.transit.stop_ids import StopIndex, typed_ids

_NODES = {
    "id": ("id", "stopid", "nodeid", "stop", "node", "name", "stopname"),
    "lon": ("lon", "lng", "long", "longitude", "stoplon"),
    "lat": ("lat", "latitude", "stoplat"),
    "x": ("x",),
    "y": ("y",),
    "terminal": ("terminal", ".*termin(al|us|i).*"),
}
_PAIR = {
    "from": ("from", "fromid", "fromstop", "fromstopid", "fromnode", "origin", "source"),
    "to": ("to", "toid", "tostop", "tostopid", "tonode", "destination", "target"),
}
_LINKS = _PAIR | {"travel_time": ("traveltime", "traveltimemin", "traveltimeminutes", "time", "timemin", "minutes")}
_DEMAND = _PAIR | {"demand": ("demand", "trips", "passengers")}
_TERMINAL = dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "0.0", "0,0", "false", "f", "no", "n", ""), False
)


def read_table_city(name: str, nodes_file: Path, links_file: Path, demand_file: Path) -> City:
    nodes = list(read_table(nodes_file, _NODES, ["id"]))
    check_stop_count(len(nodes), nodes_file)
    links, pairs = read_table(links_file, _LINKS, list(_LINKS)), read_table(demand_file, _DEMAND, list(_DEMAND))
    return city_from_rows(name, nodes, links, pairs)


def city_from_rows(name: str, nodes: list[Row], links: Iterable[Row], pairs: Iterable[Row]) -> City:
    seen = {""}
    for row in nodes:
        if (text := row.cells["id"]) in seen:
            raise UserError(f"{row.where}: " + (f"stop {text} is listed twice" if text else "the id is empty"))
        seen.add(text)
    ids = typed_ids([row.cells["id"] for row in nodes])
    index = StopIndex(ids)

    demand = np.zeros((len(ids), len(ids)))
    for row in pairs:
        trips = row.number("demand") if row.cells["demand"] else 0
        if trips < 0:
            raise UserError(f"{row.where}: demand cannot be negative")
        demand[_pair(row, index)] += trips
    np.fill_diagonal(demand, 0)

    axes = next((axes for axes in (("lon", "lat"), ("x", "y")) if all(_filled(nodes, axis) for axis in axes)), None)
    position = np.array([[row.number(axis) for axis in axes] for row in nodes]) if axes else None
    terminal = np.array([_is_terminal(row) for row in nodes])
    return City(name, ids, _read_links(links, index, len(ids)), demand, terminal, position, axes == ("lon", "lat"))


def _read_links(links: Iterable[Row], index: StopIndex, count: int) -> np.ndarray:
    link_min = np.full((count, count), np.inf)
    rows = {}
    for row in links:
        pair, minutes = _pair(row, index), row.number("travel_time")
        if pair[0] == pair[1]:
            continue
        if minutes <= 0:
            raise UserError(f"{row.where}: travel_time must be above 0")
        link_min[pair], rows[pair] = min(link_min[pair], minutes), row
    one_way = [row for (a, b), row in rows.items() if (b, a) not in rows]
    if 0 < len(one_way) < len(rows):
        row = one_way[0]
        raise UserError(
            f"{row.where}: {row.cells['from']} to {row.cells['to']} has no way back, though other links have;"
            " routes run both ways, so add the way back or remove this link"
        )
    return np.minimum(link_min, link_min.T) if one_way else link_min


def _pair(row: Row, index: StopIndex) -> tuple[int, int]:
    return index.find(row.cells["from"], row.where), index.find(row.cells["to"], row.where)


def _filled(rows: list[Row], column: str) -> bool:
    return all(row.cells.get(column) for row in rows)


def _is_terminal(row: Row) -> bool:
    text = row.cells.get("terminal", "1")
    if text.casefold() not in _TERMINAL:
        raise UserError(f"{row.where}: terminal must be 1 or 0, not {text[:40]!r}")
    return _TERMINAL[text.casefold()]
