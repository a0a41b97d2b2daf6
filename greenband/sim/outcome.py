"""What an episode came to, worked out in the same way for every engine."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.scenario import Scenario

# One row for every vehicle that was due to depart, unfinished and never-inserted ones included.
TRIP = np.dtype(
    [
        ("origin", np.int32),  # edge; -1 where the vehicle never entered
        ("destination", np.int32),  # edge; -1 where it did not arrive
        ("depart_delay_s", np.float64),
        ("duration_s", np.float64),
        ("time_loss_s", np.float64),
        ("waiting_s", np.float64),
        ("distance_m", np.float64),
    ]
)


@dataclass(frozen=True, eq=False)
class Outcome:
    trips: NDArray[np.void] = field(repr=False)  # [vehicle] TRIP
    throughput: dict[str, int]  # by light id: vehicles that left its approaches
    gridlock: bool
    pedestrian_wait_s: float | None = None  # mean per walk, where there are any
    sumo_co2_g: float | None = None  # mean per vehicle, where the scenario has SUMO measure it
    recording: dict[str, Any] | None = field(default=None, repr=False)  # for the report

    @property
    def vehicles(self) -> int:
        return len(self.trips)

    @property
    def delay_s(self) -> float:
        return self._mean("time_loss_s") + self._mean("depart_delay_s")

    @property
    def travel_time_s(self) -> float:
        """From the time a vehicle was due, so that keeping it out of the network saves nothing."""
        return self._mean("duration_s") + self._mean("depart_delay_s")

    def figures(self) -> dict[str, float | int | bool]:
        """The figures that `evaluate` reports."""
        walkers = {} if self.pedestrian_wait_s is None else {"pedestrian_wait_s": round(self.pedestrian_wait_s, 3)}
        return {
            "delay_s": round(self.delay_s, 3),
            "travel_time_s": round(self.travel_time_s, 3),
            "waiting_s": round(self._mean("waiting_s"), 3),
            "vehicles": self.vehicles,
            "arrived": int((self.trips["destination"] >= 0).sum()),
            "gridlock": self.gridlock,
            **walkers,
        }

    def _mean(self, column: str) -> float:
        return float(self.trips[column].sum()) / max(self.vehicles, 1)


def approach_edges(scenario: Scenario) -> dict[str, list[int]]:
    """By light id, the edges that end at its stop lines."""
    lanes, connections = scenario.network.lanes, scenario.network.connections
    return {
        light.id: sorted({lanes[connections[index].from_lane].edge for group in light.connections for index in group})
        for light in scenario.lights
    }
