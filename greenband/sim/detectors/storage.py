"""How the roads lead into each other, and so how long a queue can grow before it blocks those bound elsewhere."""

import heapq
import math
from dataclasses import dataclass

from greenband.scenarios.network import Network

QUEUE_SPACING_M = 7.5
_AMPLE_M = 1000.0


@dataclass(frozen=True, eq=False)
class Feeders:
    before: list[list[int]]  # [edge] the edges that lead into it
    forks: list[bool]  # [edge] it leads into more than one

    @classmethod
    def of(cls, network: Network) -> "Feeders":
        before: list[set[int]] = [set() for _ in network.edges]
        after: list[set[int]] = [set() for _ in network.edges]
        for connection in network.connections:
            start, end = network.lanes[connection.from_lane], network.lanes[connection.to_lane]
            if connection.direction != "t" and "passenger" in start.classes & end.classes:
                before[end.edge].add(start.edge)
                after[start.edge].add(end.edge)
        return cls([sorted(edges) for edges in before], [len(edges) > 1 for edges in after])


def storage_m(network: Network, feeders: Feeders, edge: int) -> float:
    """The distance from the end of `edge` back to the nearest fork; infinite on a road into the network."""
    frontier, seen = [(0.0, edge)], {edge}
    while frontier:
        distance_m, near = heapq.heappop(frontier)
        if near != edge and feeders.forks[near]:
            return distance_m
        distance_m += network.lanes[network.edges[near].lanes[0]].length_m
        for far in feeders.before[near] if distance_m < _AMPLE_M else ():
            if far not in seen:
                seen.add(far)
                heapq.heappush(frontier, (distance_m, far))
    return math.inf
