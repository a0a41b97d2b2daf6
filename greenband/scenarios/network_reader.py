"""Reading a `.net.xml`. sumolib drops what the fast engine needs most, such as keepClear and visibility."""

import xml.etree.ElementTree as ET
from collections import defaultdict
from functools import cache

from sumolib.net.lane import SUMO_VEHICLE_CLASSES

from greenband.scenarios.network import Connection, Edge, Lane, Network, Point

_DEFAULT_LANE_WIDTH_M = 3.2


def read_network(root: ET.Element) -> Network:
    lanes, edges = _read_edges(root)
    junctions = [junction for junction in root.findall("junction") if junction.get("type") != "internal"]
    return Network(
        lanes=tuple(lanes),
        edges=tuple(edges),
        connections=tuple(_read_connections(root, junctions, lanes, edges)),
    )


def _read_edges(root: ET.Element) -> tuple[list[Lane], list[Edge]]:
    circling = {edge for roundabout in root.findall("roundabout") for edge in roundabout.attrib["edges"].split()}
    lanes: list[Lane] = []
    edges: list[Edge] = []
    for edge in root.findall("edge"):
        first_lane = len(lanes)
        lanes += [
            Lane(
                id=lane.attrib["id"],
                edge=len(edges),
                length_m=float(lane.attrib["length"]),
                speed_mps=float(lane.attrib["speed"]),
                classes=_classes(lane.get("allow"), lane.get("disallow", "")),
                shape=tuple(map(_point, lane.attrib["shape"].split())),
                width_m=float(lane.get("width", _DEFAULT_LANE_WIDTH_M)),
            )
            for lane in edge.findall("lane")
        ]
        name, own_lanes = edge.attrib["id"], range(first_lane, len(lanes))
        function = edge.get("function", "normal").replace("connector", "normal")
        edges.append(Edge(name, function, own_lanes, edge.get("to", ""), name in circling))
    return lanes, edges


def _read_connections(
    root: ET.Element, junctions: list[ET.Element], lanes: list[Lane], edges: list[Edge]
) -> list[Connection]:
    lane_index = {lane.id: index for index, lane in enumerate(lanes)}
    edges_by_id = {edge.id: edge for edge in edges}
    leaving: dict[int, list[tuple[int, ET.Element]]] = defaultdict(list)
    for element in root.findall("connection"):
        source, target = edges_by_id[element.attrib["from"]], edges_by_id[element.attrib["to"]]
        on_foot_only = "walkingarea" in (source.function, target.function)
        if not on_foot_only or "crossing" in (source.function, target.function):
            from_lane = source.lanes[int(element.attrib["fromLane"])]
            leaving[from_lane].append((target.lanes[int(element.attrib["toLane"])], element))

    connections: list[Connection] = []
    for junction in junctions:
        # A junction numbers its links by incoming lane, then in the order of the file.
        incoming = [lane_index[name] for name in junction.get("incLanes", "").split()]
        links = [(lane, *link) for lane in incoming for link in leaving[lane]]
        requests = {int(request.attrib["index"]): request.attrib for request in junction.findall("request")}
        first = len(connections)
        for number, (from_lane, to_lane, element) in enumerate(links):
            via, last = [], element
            while "via" in last.attrib:
                via.append(lane_index[last.attrib["via"]])
                last = leaving[via[-1]][0][1]
            # A second signal may stand inside the junction, or at the far end of a crossing.
            onward = via[:1] or ([to_lane] if edges[lanes[to_lane].edge].function == "crossing" else [])
            second_signals = [int(link.get("linkIndex", -1)) for lane in onward for _, link in leaving[lane]]
            request = requests.get(number, {})
            signal = int(element.get("linkIndex", -1))
            connections.append(
                Connection(
                    from_lane=from_lane,
                    to_lane=to_lane,
                    via=tuple(via),
                    direction=element.attrib["dir"],
                    state=element.attrib["state"],
                    light=element.get("tl", "") if signal >= 0 else "",
                    signal=signal,
                    foes=_marked(request.get("foes", ""), first),
                    yields_to=_marked(request.get("response", ""), first),
                    keep_clear=element.get("keepClear", "1").lower() in {"true", "1"},
                    visibility_m=float(element.attrib["visibility"]) if "visibility" in element.attrib else None,
                    second_signal=max(second_signals, default=-1),
                )
            )
    return connections


def _marked(bits: str, first: int) -> tuple[int, ...]:
    return tuple(first + number for number, bit in enumerate(reversed(bits)) if bit == "1")


def _point(text: str) -> Point:
    x, y, *_ = text.split(",")
    return float(x), float(y)


@cache
def _classes(allow: str | None, disallow: str) -> frozenset[str]:
    everyone = frozenset(SUMO_VEHICLE_CLASSES)
    if allow:
        permitted = everyone if allow == "all" else frozenset(allow.split())
    else:
        permitted = frozenset() if disallow == "all" else everyone - set(disallow.split())
    return permitted | {"ignoring"}
