"""How the lanes of an edge look to a driver who knows the next few edges of the route."""

from dataclasses import dataclass

from greenband.scenarios.demand import Stop
from greenband.scenarios.network import Network

_ROUNDABOUT_SEEN_M = 300.0


@dataclass(slots=True)
class Choice:
    """One lane of an edge."""

    lane: int
    reach_m: float  # how far it can be followed along the route
    offset: int = 0  # to the nearest of the best lanes
    leads_on: bool = False
    connection: int = -1  # by which it does
    target: int = -1  # the choice on the next edge that this joins
    exits: int = 0  # of the next roundabout that it passes, if it lasts for as long as the route stays on that
    circle_m: float = 0.0
    approach_m: float = 0.0  # from its start to that roundabout


@dataclass(slots=True, eq=False)
class Outlook:
    edge: int
    choices: list[Choice]  # from the kerb inwards


class Outlooks:
    """Works out each outlook once."""

    def __init__(self, network: Network, vehicle_class: str) -> None:
        self._network, self._class = network, vehicle_class
        self._known: dict[tuple[int, Outlook | Stop | None], Outlook] = {}
        self._options: dict[tuple[int, int], list[tuple[int, int, int]]] = {}

    def of(self, edge: int, beyond: Outlook | Stop | None) -> Outlook:
        """`beyond` is the next edge's outlook, a stop on this edge, or nothing where the driver looks no further."""
        if (edge, beyond) not in self._known:
            choices = [Choice(lane, self._network.lanes[lane].length_m) for lane in self._usable(edge)]
            if isinstance(beyond, Stop):
                for choice in choices:
                    choice.leads_on = choice.lane == beyond.lane
                    choice.reach_m = beyond.end_m if choice.leads_on else max(beyond.start_m - 0.1, 0.0)
            elif beyond:
                self._connect(edge, choices, beyond)
            ranks = [(choice.leads_on, choice.reach_m, -abs(choice.offset)) for choice in choices]
            best = [number for number, rank in enumerate(ranks) if rank == max(ranks)]
            for number, choice in enumerate(choices):
                choice.offset = min([each - number for each in best], key=abs)
            self._known[edge, beyond] = Outlook(edge, choices)
        return self._known[edge, beyond]

    def _usable(self, edge: int) -> list[int]:
        own = self._network.edges[edge].lanes
        return [lane for lane in own if self._class in self._network.lanes[lane].classes] or list(own)

    def _connections(self, edge: int, next_edge: int) -> list[tuple[int, int, int]]:
        """Each usable connection, with the numbers of the two choices that it joins."""
        if (edge, next_edge) not in self._options:
            network, targets = self._network, self._usable(next_edge)
            self._options[edge, next_edge] = [
                (index, number, targets.index(network.connections[index].to_lane))
                for number, lane in enumerate(self._usable(edge))
                for index in network.outgoing[lane]
                if network.connections[index].to_lane in targets
                and all(self._class in network.lanes[inside].classes for inside in network.connections[index].via)
            ]
        return self._options[edge, next_edge]

    def _connect(self, edge: int, choices: list[Choice], beyond: Outlook) -> None:
        network, targets = self._network, beyond.choices
        options = self._connections(edge, beyond.edge)
        options = sorted(options, key=lambda option: (-targets[option[2]].reach_m, abs(targets[option[2]].offset)))
        circling = network.edges[edge].roundabout
        for index, number, target_number in options:
            choice, target = choices[number], targets[target_number]
            if choice.leads_on:
                continue
            choice.leads_on, choice.connection, choice.target, choice.offset = True, index, target_number, target.offset
            if target.exits and target.approach_m < _ROUNDABOUT_SEEN_M:
                driven_m = choice.reach_m + sum(network.lanes[lane].length_m for lane in network.connections[index].via)
                choice.exits, choice.circle_m = target.exits + circling, target.circle_m + circling * driven_m
                choice.approach_m = 0.0 if circling else target.approach_m + driven_m
            # A change that cannot be avoided anyway does not count against the lanes that come closest.
            unavoidable = target.reach_m == targets[options[0][2]].reach_m and abs(target.offset) < 2
            choice.reach_m += max([each.reach_m for each in targets]) if unavoidable else target.reach_m
        if circling and not network.edges[beyond.edge].roundabout:
            for choice in choices:
                choice.exits, choice.circle_m, choice.approach_m = 1, network.lanes[choice.lane].length_m, 0.0
