"""Generate a SUMO scenario of straight streets that cross at traffic lights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from greenband.scenarios.tools import run_tool

APPROACH_M = 250.0  # from the edge of the map to the first junction
LEFT_SHARE, RIGHT_SHARE = 0.1, 0.15  # of the vehicles that enter a street; each turns once at most

Node = tuple[int, int]  # column and row; 0 and the last lie on the edge of the map


@dataclass(frozen=True)
class Street:
    position_m: float  # eastwards for a north-south street, northwards for an east-west one
    flow_vph: tuple[float, float]  # entering northbound and southbound, or eastbound and westbound
    lanes: int = 1  # each way
    left_lane: bool = False  # one more lane, for left turns alone
    speed_mps: float = 13.89


def write_plain_grid(folder: Path, columns: int, rows: int, flow_vph: float = 300, duration_s: int = 3600) -> Path:
    """Write a grid of `columns` by `rows` lights with 200 m blocks and the same flow on every street."""
    streets = [Street(200.0 * index, (flow_vph, flow_vph)) for index in range(max(columns, rows))]
    return write_street_grid(folder, f"grid{columns}x{rows}", streets[:columns], streets[:rows], duration_s)


def write_street_grid(
    folder: Path,
    name: str,
    north_south: Sequence[Street],
    east_west: Sequence[Street],
    duration_s: int = 3600,
    netconvert_options: Sequence[str] = (),
) -> Path:
    """Write the network, the demand and a .sumocfg, and return the last. The light at column 2, row 1 is `c2r1`."""
    grid = _Grid(north_south, east_west)
    folder.mkdir(parents=True, exist_ok=True)
    network = folder / f"{name}.net.xml"
    run_tool(
        "netconvert",
        *("--node-files", str(_write(folder / f"{name}.nod.xml", "nodes", grid.nodes()))),
        *("--edge-files", str(_write(folder / f"{name}.edg.xml", "edges", grid.edges()))),
        *("--connection-files", str(_write(folder / f"{name}.con.xml", "connections", grid.connections()))),
        *("--output-file", str(network), "--no-turnarounds", *netconvert_options),
    )
    routes = _write(folder / f"{name}.rou.xml", "routes", grid.flows(duration_s))
    options = {"net-file": network.name, "route-files": routes.name, "begin": "0", "end": str(duration_s)}
    return _write(folder / f"{name}.sumocfg", "configuration", (Element(k, value=v) for k, v in options.items()))


@dataclass(frozen=True)
class _Grid:
    north_south: Sequence[Street]
    east_west: Sequence[Street]

    def nodes(self) -> Iterator[Element]:
        xs, ys = _positions_m(self.north_south), _positions_m(self.east_west)
        for node in product(range(len(xs)), range(len(ys))):
            if self._inside((node[0], 1)) or self._inside((1, node[1])):
                kind = "traffic_light" if self._inside(node) else "dead_end"
                yield Element("node", id=_id(node), x=str(xs[node[0]]), y=str(ys[node[1]]), type=kind)

    def edges(self) -> Iterator[Element]:
        for entry, heading, _ in self._entries():
            street = self._street(entry, heading)
            for start, end in pairwise(self._onwards(entry, heading)):
                lanes = street.lanes + (street.left_lane and self._inside(end))
                ends = {"from": _id(start), "to": _id(end)}
                yield Element("edge", ends, id=_id(start, end), numLanes=str(lanes), speed=str(street.speed_mps))

    def connections(self) -> Iterator[Element]:
        for entry, heading, _ in self._entries():
            street = self._street(entry, heading)
            left, right = _turns(heading)
            for start, node in pairwise(self._onwards(entry, heading)[:-1]):
                inner_lane = street.lanes + street.left_lane - 1
                moves = [(right, 0, 0), (left, inner_lane, self._street(node, left).lanes - 1)]
                for towards, from_lane, to_lane in moves + [(heading, lane, lane) for lane in range(street.lanes)]:
                    ends = {"from": _id(start, node), "to": _id(node, _step(node, towards))}
                    yield Element("connection", ends, fromLane=str(from_lane), toLane=str(to_lane))

    def flows(self, duration_s: int) -> Iterator[Element]:
        """Random arrivals. Busier cross streets draw more of the turns."""
        for entry, heading, flow_vph in self._entries():
            ahead = self._onwards(entry, heading)
            shares = {tuple(ahead): 1 - LEFT_SHARE - RIGHT_SHARE}
            for turn, share in zip(_turns(heading), (LEFT_SHARE, RIGHT_SHARE), strict=True):
                pulls = [sum(self._street(node, turn).flow_vph) or 1 for node in ahead[1:-1]]
                for index, pull in enumerate(pulls, start=1):
                    shares[(*ahead[:index], *self._onwards(ahead[index], turn))] = share * pull / sum(pulls)
            for path, share in shares.items() if flow_vph else ():
                flow = Element("flow", id=_id(path[0], path[-1]), begin="0", end=str(duration_s))
                flow.set("probability", f"{flow_vph * share / 3600:.6g}")
                SubElement(flow, "route", edges=" ".join(_id(*pair) for pair in pairwise(path)))
                yield flow

    def _entries(self) -> Iterator[tuple[Node, Node, float]]:
        for column, street in enumerate(self.north_south, start=1):
            yield (column, 0), (0, 1), street.flow_vph[0]
            yield (column, len(self.east_west) + 1), (0, -1), street.flow_vph[1]
        for row, street in enumerate(self.east_west, start=1):
            yield (0, row), (1, 0), street.flow_vph[0]
            yield (len(self.north_south) + 1, row), (-1, 0), street.flow_vph[1]

    def _onwards(self, start: Node, heading: Node) -> list[Node]:
        path = [start, _step(start, heading)]
        while self._inside(path[-1]):
            path.append(_step(path[-1], heading))
        return path

    def _inside(self, node: Node) -> bool:
        return 0 < node[0] <= len(self.north_south) and 0 < node[1] <= len(self.east_west)

    def _street(self, node: Node, heading: Node) -> Street:
        return self.east_west[node[1] - 1] if heading[0] else self.north_south[node[0] - 1]


def _positions_m(streets: Sequence[Street]) -> list[float]:
    inner = [street.position_m for street in streets]
    return [inner[0] - APPROACH_M, *inner, inner[-1] + APPROACH_M]


def _turns(heading: Node) -> tuple[Node, Node]:
    """The headings after a left and a right turn."""
    return (-heading[1], heading[0]), (heading[1], -heading[0])


def _step(node: Node, heading: Node) -> Node:
    return node[0] + heading[0], node[1] + heading[1]


def _id(*nodes: Node) -> str:
    return "-".join(f"c{column}r{row}" for column, row in nodes)


def _write(path: Path, tag: str, children: Iterator[Element]) -> Path:
    root = Element(tag)
    root.extend(list(children))
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return path
