"""A SUMO road network as plain data. Lanes, edges and connections refer to each other by index."""

from dataclasses import dataclass
from functools import cached_property

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Lane:
    id: str
    edge: int
    length_m: float
    speed_mps: float
    classes: frozenset[str]  # SUMO vehicle classes that may use it
    shape: tuple[Point, ...]
    width_m: float


@dataclass(frozen=True, slots=True)
class Edge:
    id: str
    function: str  # "normal", "internal", "crossing" or "walkingarea"
    lanes: range  # from the kerb inwards
    to_junction: str  # empty inside a junction
    roundabout: bool


@dataclass(frozen=True, slots=True)
class Connection:
    """A movement across a junction: from one road lane to another, or from a walking area onto a crossing."""

    from_lane: int
    to_lane: int
    via: tuple[int, ...]  # internal lanes; two where a turning vehicle may wait inside the junction
    direction: str  # SUMO's s, l, r, L, R or t
    state: str  # SUMO's right of way without a light: M, m, =, s, w, Z, O or o
    light: str  # id of the traffic light, or empty
    signal: int  # position in that light's state string, or -1
    foes: tuple[int, ...]  # connections that cross or merge with it
    yields_to: tuple[int, ...]  # the foes that go first
    keep_clear: bool
    visibility_m: float | None
    second_signal: int = -1  # one more, inside the junction or for the way back over a crossing


@dataclass(frozen=True)
class Network:
    lanes: tuple[Lane, ...]
    edges: tuple[Edge, ...]
    connections: tuple[Connection, ...]

    @cached_property
    def lane_index(self) -> dict[str, int]:
        return {lane.id: index for index, lane in enumerate(self.lanes)}

    @cached_property
    def edge_index(self) -> dict[str, int]:
        return {edge.id: index for index, edge in enumerate(self.edges)}

    @cached_property
    def outgoing(self) -> list[list[int]]:
        """For each lane, the connections that leave it."""
        return self._by_lane([connection.from_lane for connection in self.connections])

    @cached_property
    def incoming(self) -> list[list[int]]:
        """For each lane, the connections that end on it."""
        return self._by_lane([connection.to_lane for connection in self.connections])

    @cached_property
    def turns(self) -> dict[tuple[int, int], list[Connection]]:
        """The connections by the edges that they join."""
        turns: dict[tuple[int, int], list[Connection]] = {}
        for each in self.connections:
            turns.setdefault((self.lanes[each.from_lane].edge, self.lanes[each.to_lane].edge), []).append(each)
        return turns

    def _by_lane(self, lane_of_connection: list[int]) -> list[list[int]]:
        groups: list[list[int]] = [[] for _ in self.lanes]
        for connection, lane in enumerate(lane_of_connection):
            groups[lane].append(connection)
        return groups
