"""The exact evaluator, which gives every figure that we report."""

from dataclasses import dataclass

import numpy as np

from greenband.counting import counted
from greenband.jit import inlined, kernel
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.settings import TRANSFER_MIN

# A trip is one whole number in a float: its time in millionths of a minute, and below that its boardings.
# Decimal times then tie exactly, and the smaller number has the fewer transfers.
_UNITS_PER_MIN = 1e6
_BOARDINGS = 4096

Time = float | np.float32


@dataclass(frozen=True)
class Score:
    mean_trip_min: float | None  # transfer penalties included; None when some trips are impossible
    route_time_min: float  # one way
    transfer_shares: tuple[float, ...]  # of all trips: with no transfer, one, two, and more
    impossible_share: float
    violations: tuple[str, ...]

    @property
    def feasible(self) -> bool:
        return not self.violations


def score_routes(city: City, routes: Routes, transfer_min: float = TRANSFER_MIN) -> Score:
    """Send every passenger the quickest way, and check the routes against the city's own rules."""
    stops, lengths = pack_routes(routes, len(routes), max(map(len, routes), default=0))
    link_keys = np.round(city.link_min * _UNITS_PER_MIN) * _BOARDINGS
    keys = np.empty_like(link_keys)
    sweep_routes(
        link_keys, round(transfer_min * _UNITS_PER_MIN) * _BOARDINGS + 1.0, stops, lengths, keys, keys[0].copy()
    )

    possible = (city.demand > 0) & np.isfinite(keys)
    impossible = (city.demand > 0) & ~possible
    shares = city.demand[possible] / city.demand.sum()
    units, boardings = np.divmod(keys[possible].astype(np.int64), _BOARDINGS)
    driven = np.arange(1, stops.shape[1]) < lengths[:, None]
    tails, heads = stops[:, :-1][driven], stops[:, 1:][driven]
    both_ways_min = city.link_min[tails, heads] + city.link_min[heads, tails]

    violations = [f"route {number} {fault}" for number, route in enumerate(routes, 1) for fault in city.faults(route)]
    unserved = np.array(sorted(set(range(city.stop_count)).difference(*routes)))
    if len(unserved):
        violations.append(f"no route serves {city.name_stops(unserved)}")
    if impossible.any():
        origin, destination = (city.ids[stop] for stop in np.argwhere(impossible)[0])
        trips = counted(city.demand[impossible].sum(), "trip is", "trips are")
        violations.append(f"{trips} impossible, such as {origin} to {destination}")
    return Score(
        mean_trip_min=None if impossible.any() else float(shares @ units) / _UNITS_PER_MIN - transfer_min,
        route_time_min=round(float(both_ways_min[np.isfinite(both_ways_min)].sum()) / 2, 6),
        transfer_shares=tuple(np.bincount(np.minimum(boardings - 1, 3), shares, minlength=4).tolist()),
        impossible_share=float(city.demand[impossible].sum() / city.demand.sum()),
        violations=tuple(violations),
    )


def broken_limits(
    routes: Routes, count: int | None, min_stops: int | None, max_stops: int | None, keep: Routes
) -> list[str]:
    """How a network departs from a planner's limits, of which any may be absent."""
    broken = [f"it has {counted(len(routes), 'route')}, not {count}"] if count not in (None, len(routes)) else []
    for number, route in enumerate(routes, 1):
        if min_stops and len(route) < min_stops:
            broken.append(f"route {number} has {counted(len(route), 'stop')}, under min_stops={min_stops}")
        if max_stops and len(route) > max_stops:
            broken.append(f"route {number} has {len(route)} stops, over max_stops={max_stops}")
    missing = [number for number, line in enumerate(keep, 1) if line not in routes and line[::-1] not in routes]
    return broken + [f"kept line {number} is missing" for number in missing]


def pack_routes(routes: Routes, count: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Routes as kernels take them: stops[route, place] and lengths[route]."""
    stops, lengths = np.zeros((count, width), np.int32), np.zeros(count, np.int32)
    for index, route in enumerate(routes):
        stops[index, : len(route)], lengths[index] = route, len(route)
    return stops, lengths


def unpack_routes(stops: np.ndarray, lengths: np.ndarray) -> Routes:
    return [row[:length].tolist() for row, length in zip(stops, lengths, strict=True)]


@kernel
def sweep_routes(
    links: np.ndarray, boarding: Time, stops: np.ndarray, lengths: np.ndarray, trips: np.ndarray, aboard: np.ndarray
) -> None:
    """Fill trips[from, to] with the least sum of link times and one `boarding` for each ride.

    Every route is swept both ways, for all destinations at once, until nothing improves. `aboard` is one scratch row.
    """
    trips[:] = np.inf
    for stop in range(len(trips)):
        trips[stop, stop] = 0
    improved = True
    while improved:
        improved = False
        for route in range(len(lengths)):
            path = stops[route, : lengths[route]]
            improved |= _sweep(links, boarding, path, trips, aboard)
            improved |= _sweep(links, boarding, path[::-1], trips, aboard)


@inlined
def _sweep(links: np.ndarray, boarding: Time, path: np.ndarray, trips: np.ndarray, aboard: np.ndarray) -> bool:
    improved = False
    aboard[:] = np.inf
    for place in range(len(path)):
        link, from_here = links[path[place], path[max(place - 1, 0)]], trips[path[place]]
        for destination in range(len(aboard)):
            staying, leaving = aboard[destination] + link, from_here[destination]
            improved |= staying + boarding < leaving
            from_here[destination] = min(leaving, staying + boarding)
            aboard[destination] = min(staying, leaving)
    return improved
