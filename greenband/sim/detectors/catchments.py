"""Which light each lane leads to, and so which lights are neighbours."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from greenband.scenarios.lights import Light
from greenband.scenarios.network import Network


def nearest_lights(network: Network, lights: Sequence[Light], ahead: bool = True) -> NDArray[np.int32]:
    """[lane] the position in `lights` of the nearest one ahead (or behind) by road, or -1. Junctions keep their own."""
    agent_of = {light.id: agent for agent, light in enumerate(lights)}
    owners = np.full(len(network.lanes), -1, np.int32)
    links: dict[tuple[int, int], float] = {}
    for connection in network.connections:
        chain = (connection.from_lane, *connection.via, connection.to_lane)[:: -1 if ahead else 1]
        if connection.light in agent_of:
            owners[list(chain[1:])] = agent_of[connection.light]
        elif connection.direction != "t":
            links |= {(near, far): network.lanes[near].length_m + 0.1 for near, far in pairwise(chain)}
    sources = np.flatnonzero(owners >= 0)
    if not links or not len(sources):
        return owners
    graph = csr_matrix((list(links.values()), tuple(zip(*links, strict=True))), shape=(len(owners),) * 2)
    nearest = dijkstra(graph, indices=sources, min_only=True, return_predecessors=True)[2]
    return np.where(nearest >= 0, owners[nearest.clip(0)], -1).astype(np.int32)


def find_neighbours(network: Network, lights: Sequence[Light]) -> NDArray[np.int32]:
    """[light, k] the lights that send it traffic or take its own with none in between, padded with -1."""
    neighbours: list[set[int]] = [set() for _ in lights]
    ends = zip(nearest_lights(network, lights, False).tolist(), nearest_lights(network, lights).tolist(), strict=True)
    for behind, ahead in set(ends):
        if behind != ahead and min(behind, ahead) >= 0:
            neighbours[behind].add(ahead)
            neighbours[ahead].add(behind)
    width = max(map(len, neighbours))
    return np.array([sorted(each) + [-1] * (width - len(each)) for each in neighbours], np.int32)
