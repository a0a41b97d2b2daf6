"""Everything that an engine needs to know about a SUMO scenario."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field

from greenband.errors import UserError
from greenband.scenarios.demand import Demand
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.lights import Light
from greenband.scenarios.network import Network


@dataclass(frozen=True, eq=False)
class Scenario:
    """Self-contained: it can be pickled and run on a machine that cannot read the files it came from."""

    name: str
    begin_s: float
    end_s: float
    step_s: float
    network: Network = field(repr=False)
    lights: tuple[Light, ...] = field(repr=False)
    demand: Demand = field(repr=False)
    files: ScenarioFiles = field(repr=False)
    sumo_only: tuple[str, ...]  # what it uses beyond this description, such as rerouters

    @property
    def signal_count(self) -> int:
        return self.lights[-1].signals.stop if self.lights else 0

    def select_lights(self, ids: Iterable[str] | None = None) -> tuple[Light, ...]:
        """The named lights in the scenario's order, or all of them."""
        if not self.lights:
            raise UserError(f"the network of {self.name} has no traffic lights")
        known = [light.id for light in self.lights]
        wanted = set(known if ids is None else ids)
        if unknown := sorted(wanted.difference(known)):
            nearest = difflib.get_close_matches(unknown[0], known, n=1, cutoff=0)[0]
            raise UserError(f"{self.name} has no traffic light '{unknown[0]}'; did you mean '{nearest}'?")
        if not wanted:
            raise UserError("no traffic light is selected")
        return tuple(light for light in self.lights if light.id in wanted)
