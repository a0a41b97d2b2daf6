"""The busiest chains of lights, for time-space diagrams."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from greenband.scenarios.demand import Demand
from greenband.sim.recording.movements import Movements

_MOST_CORRIDORS = 8
_MOST_STOP_LINES = 12
_LONGEST_LINK_M = 800.0  # platoons do not hold together for longer
_LEAST_SHARE = 0.3  # of the busiest link's traffic, for a corridor to go on


class _Link(NamedTuple):
    first: int  # movement
    second: int
    edges: tuple[int, ...]  # from the edge after the first stop line to the edge before the second


def find_corridors(movements: Movements, demand: Demand) -> list[tuple[int, ...]]:
    """The edges of each. Where nobody drives from one light to another, the busiest movements stand alone."""
    links, alone = Counter[_Link](), Counter[int]()
    for route, vehicles in Counter(demand.draws[0]["route"].tolist()).items():
        edges = demand.routes[route].edges
        passings = movements.along(edges).passings
        alone.update({each.movement: vehicles for each in passings})
        for one, other in pairwise(passings):
            if other.stop_m - one.stop_m <= _LONGEST_LINK_M:
                between = edges[one.route_index + 1 : other.route_index + 1]
                links[_Link(one.movement, other.movement, between)] += vehicles

    chains = sorted(_chains(movements, links), key=lambda chain: -sum(map(links.__getitem__, chain)))
    corridors = [
        (
            movements.all[chain[0].first].from_edge,
            *(edge for link in chain for edge in link.edges),
            movements.all[chain[-1].second].to_edge,
        )
        for chain in chains[:_MOST_CORRIDORS]
    ]
    return corridors or [movements.all[index][1:] for index, _ in alone.most_common(_MOST_CORRIDORS)]


def _chains(movements: Movements, links: Counter[_Link]) -> Iterator[list[_Link]]:
    """Start from the busiest link whose road is not yet shown, and follow the most traffic both ways."""
    onward: dict[int, _Link] = {}
    backward: dict[int, _Link] = {}
    for link, _ in links.most_common():
        onward.setdefault(link.first, link)
        backward.setdefault(link.second, link)
    shown: set[int] = set()
    for seed, vehicles in links.most_common():
        if shown.intersection(seed.edges):
            continue
        chain, edges = [seed], set(seed.edges)
        for forwards in (True, False):
            while len(chain) < _MOST_STOP_LINES - 1:
                more = onward.get(chain[-1].second) if forwards else backward.get(chain[0].first)
                if not more or links[more] < _LEAST_SHARE * vehicles or edges.intersection(more.edges):
                    break
                chain.insert(len(chain) if forwards else 0, more)
                edges.update(more.edges)
        shown |= edges
        if len({movements.all[index].light for link in chain for index in link[:2]}) > 1:
            yield chain
