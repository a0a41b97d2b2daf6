"""Compiling the part of a network that routes use into lanes, links and conflicts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from greenband.scenarios.network import Connection, Network
from greenband.scenarios.scenario import Scenario
from greenband.sim.fast.geometry import locate_conflicts
from greenband.sim.fast.lights import FIXED_LETTERS
from greenband.sim.fast.types import CONFLICT, CROSS, LANE, LINK, MERGE, SPLIT, UPSTREAM, WAITING_AREA, Table

_VISIBILITY_M, _ROUNDABOUT_VISIBILITY_M, _ZIPPER_VISIBILITY_M = 4.5, 9.0, 100.0
_WATCHED_S = 9.0  # a vehicle further than this from a junction hinders nobody there
_ANNOUNCED_M, _ANNOUNCED_ROAD_M = 45.0, 25.0  # SUMO's drivers announce themselves this far, or across this much road


def entry_link(connection: int) -> int:
    """Each connection has two links: its entry, then its waiting line."""
    return 2 * connection + 1


def compile_links(scenario: Scenario, used: set[int]) -> tuple[Table, Table]:
    """The links of the `used` connections, and their lists of foes."""
    network = scenario.network
    first_signal = {light.id: light.signals.start for light in scenario.lights}
    links = np.zeros(entry_link(len(network.connections)), dtype=LINK)
    links[0]["signal"] = scenario.signal_count + FIXED_LETTERS.index("M")
    foes: list[int] = []
    for index in sorted(used):
        connection = network.connections[index]
        if connection.light in first_signal:
            signal = first_signal[connection.light] + connection.signal
        else:
            signal = scenario.signal_count + max(FIXED_LETTERS.find(connection.state), 0)
        enters_roundabout = network.edges[network.lanes[connection.to_lane].edge].roundabout
        usual_m = _ROUNDABOUT_VISIBILITY_M if enters_roundabout else _VISIBILITY_M
        visibility_m = connection.visibility_m or (_ZIPPER_VISIBILITY_M if connection.state == "Z" else usual_m)
        first_foe = len(foes)
        foes += [entry_link(foe) for foe in connection.yields_to if foe in used]
        path = (connection.from_lane, *connection.via, connection.to_lane)
        waits_inside, keep_clear = len(connection.via) > 1, connection.keep_clear and bool(connection.foes)
        ends = network.lanes[connection.from_lane].shape[-1], network.lanes[connection.to_lane].shape[0]
        across_m = [network.lanes[inside].length_m for inside in connection.via] or [math.dist(*ends)]
        shared = (connection.to_lane, first_foe, len(foes))
        links[entry_link(index)] = (
            signal,
            visibility_m,
            across_m[0],
            *path[:2],
            *shared,
            False,
            waits_inside,
            keep_clear,
        )
        if waits_inside:
            links[entry_link(index) + 1] = (signal, visibility_m, across_m[1], *path[1:3], *shared, True, False, False)
    return links, np.array(foes, dtype=np.uint32)


def compile_lanes(network: Network, used: set[int], links: Table) -> tuple[Table, Table, Table]:
    """The lanes, with their lists of upstream lanes and of conflicts."""
    lanes = np.zeros(len(network.lanes), dtype=LANE)
    lanes["length_m"] = [lane.length_m for lane in network.lanes]
    lanes["limit_mps"] = [lane.speed_mps for lane in network.lanes]
    lanes["edge"] = [lane.edge for lane in network.lanes]
    lanes["index"] = [index - network.edges[lane.edge].lanes.start for index, lane in enumerate(network.lanes)]
    lanes["roundabout"] = [network.edges[lane.edge].roundabout for lane in network.lanes]
    by_junction: dict[str, list[int]] = defaultdict(list)
    for index in sorted(used):
        connection = network.connections[index]
        by_junction[network.edges[network.lanes[connection.from_lane].edge].to_junction] += connection.via
        lanes["signal"][list(connection.via)] = links[entry_link(index)]["signal"]
        lanes["roundabout"][list(connection.via)] = lanes["roundabout"][
            [connection.from_lane, connection.to_lane]
        ].any()
        lanes["decides"][list(connection.via[-1:])] = True
    for junction, inside in enumerate(by_junction.values()):
        lanes["junction"][inside] = junction
        lanes["bit"][inside] = [1 << min(number, 63) for number in range(len(inside))]

    upstream = [sorted(_upstream(network, used, lane), key=lambda row: row[1]) for lane in range(len(lanes))]
    lanes["end_upstream"] = np.cumsum([len(rows) for rows in upstream])
    lanes["first_upstream"][1:] = lanes["end_upstream"][:-1]
    spare_row = (0, 0.0)  # the search for foes reads one row ahead
    feeders = np.array([*(row for rows in upstream for row in rows), spare_row], dtype=UPSTREAM)
    return lanes, feeders, _compile_conflicts(network, used, lanes)


def _upstream(network: Network, used: set[int], lane: int) -> Iterator[tuple[int, float]]:
    """The lanes from which a vehicle bound for the end of this one is noticed, each with the distance between."""
    own_m, watched_m = network.lanes[lane].length_m, _WATCHED_S * network.lanes[lane].speed_mps
    frontier, seen = [(lane, 0.0, 0.0)], {lane}
    for target, between_m, road_m in frontier:
        for connection in (network.connections[index] for index in network.incoming[target] if index in used):
            distance_m = between_m
            for inside in reversed(connection.via):
                yield inside, distance_m
                distance_m += network.lanes[inside].length_m
            source, source_m = connection.from_lane, network.lanes[connection.from_lane].length_m
            if source not in seen:
                seen.add(source)
                yield source, distance_m
                far_m = own_m + distance_m + source_m
                announced = far_m < _ANNOUNCED_M or road_m + source_m < _ANNOUNCED_ROAD_M
                if announced and far_m < watched_m and (connection.light or connection.state in "MZ"):
                    frontier.append((source, distance_m + source_m, road_m + source_m))


def _meetings(network: Network, used: set[int], connection: Connection) -> Iterator[tuple[int, int, int]]:
    """Own lane, foe lane and kind, for every place where a connection's path may meet another's."""
    last = connection.via[-1]
    for index in used.intersection(connection.foes):
        foe = network.connections[index]
        if foe.via and foe.from_lane != connection.from_lane:
            yield last, foe.via[-1], MERGE if foe.to_lane == connection.to_lane else CROSS
            if len(connection.via) > 1:
                yield connection.via[0], foe.via[-1], CROSS
            elif len(foe.via) > 1 and index in connection.yields_to:
                yield last, foe.via[0], WAITING_AREA
    for index in used.intersection(network.outgoing[connection.from_lane]):
        if (sibling := network.connections[index]).via and sibling is not connection:
            yield connection.via[0], sibling.via[0], SPLIT


def _compile_conflicts(network: Network, used: set[int], lanes: Table) -> Table:
    crossing = [network.connections[index] for index in used if network.connections[index].via]
    meetings = np.array(sorted(row for each in crossing for row in _meetings(network, used, each)), dtype=np.uint32)
    own_lanes, foe_lanes, kinds = np.ascontiguousarray(meetings.reshape(-1, 3).T)
    conflicts = np.zeros(len(own_lanes), dtype=CONFLICT)
    conflicts["foe_lane"], conflicts["kind"], conflicts["foe_bit"] = foe_lanes, kinds, lanes["bit"][foe_lanes]

    points = []
    for lane in network.lanes:
        along_m = list(accumulate((math.dist(a, b) for a, b in pairwise(lane.shape)), initial=0.0))
        scale = lane.length_m / max(along_m[-1], 1e-6)
        points += [(x, y, distance_m * scale) for (x, y), distance_m in zip(lane.shape, along_m, strict=True)]
    first_point = np.cumsum([0, *(len(lane.shape) for lane in network.lanes)])
    widths_m = np.array([lane.width_m for lane in network.lanes])
    locate_conflicts(conflicts, own_lanes, lanes, widths_m, np.array(points), first_point)

    real = conflicts["at_m"] >= 0
    conflicts, own_lanes = conflicts[real], own_lanes[real]
    beyond_waiting_line = np.isin(own_lanes, [each.via[-1] for each in crossing if len(each.via) > 1])
    conflicts["at_m"][beyond_waiting_line & (conflicts["kind"] == CROSS)] = 0.0  # so that vehicles wait at that line
    lanes["first_conflict"] = np.searchsorted(own_lanes, np.arange(len(lanes)), side="left")
    lanes["end_conflict"] = np.searchsorted(own_lanes, np.arange(len(lanes)), side="right")
    np.bitwise_or.at(lanes["conflict_bits"], own_lanes, conflicts["foe_bit"])
    return conflicts
