"""The one interface behind which a simulator serves training, searches and evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Program
from greenband.scenarios.scenario import Scenario
from greenband.sim.outcome import Outcome


@dataclass(frozen=True)
class Episode:
    """What one world simulates between two resets."""

    seed: int
    demand_scale: float = 1.0
    departure_jitter_s: float = 0.0  # each departure is put off by up to this long
    window_s: tuple[float, float] | None = None  # a part of the scenario's clock time; it starts on empty roads
    programs: Mapping[str, Program] = field(default_factory=dict)  # by light id, in place of the scenario's


class Engine(Protocol):
    """A batch of independent worlds of one scenario. The arrays are valid until the next call."""

    scenario: Scenario
    worlds: int
    time_s: NDArray[np.float64]  # [world] clock time
    done: NDArray[np.bool_]  # [world] the episode has ended; such a world stands still until it is reset
    vehicles: NDArray[np.void]  # [world, slot] records with the fields of `SENSED`; a free slot has lane -1
    slots_used: NDArray[np.int32]  # [world] later slots are all free
    backlog: NDArray[np.int32]  # [world, edge] vehicles that are due and have no room to enter

    def reset(self, world: int, episode: Episode) -> None:
        """Start a new episode in one world."""

    def advance(self, lights: NDArray[np.uint8], accelerations: NDArray[np.float32] | None = None) -> None:
        """Simulate one second for each row of `lights`: [world, second, signal], SUMO's letters in ASCII.

        Only the signals of the lights that the engine was told to control are read. The rest run their programs.
        `accelerations`, [world, slot in use] in m/s2, are driven as given, safe or not, and in the same lane where the
        route allows. NaN leaves a vehicle to its driver.
        """

    def departure_rows(self, world: int) -> NDArray[np.int32]:
        """[slot in use] each vehicle's row in the demand, in a scenario that names its vehicles by that number."""

    def finish(self) -> None:
        """Run every world to its end under its programs."""

    def outcome(self, world: int) -> Outcome:
        """Score a world's episode. This ends it."""

    def close(self) -> None:
        """Release threads and processes."""


def run_episodes(engine: Engine, episodes: Sequence[Episode]) -> Iterator[Outcome]:
    """Run each episode under its programs, as many at a time as the engine has worlds."""
    for first in range(0, len(episodes), engine.worlds):
        batch = episodes[first : first + engine.worlds]
        for world, episode in enumerate(batch):
            engine.reset(world, episode)
        engine.finish()
        yield from map(engine.outcome, range(len(batch)))
