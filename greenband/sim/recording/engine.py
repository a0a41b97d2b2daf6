"""The SUMO engine, with a recording in the outcomes of the first evaluation seeds."""

import dataclasses
import logging
import math
from functools import cached_property
from typing import Any

from greenband.seeds import EVALUATION_SEEDS
from greenband.sim.engine import Episode
from greenband.sim.outcome import Outcome
from greenband.sim.recording.footage import Footage
from greenband.sim.recording.movements import Movements
from greenband.sim.recording.service import measure_service
from greenband.sim.sumo.engine import SumoEngine

_MEASURED_SEEDS = EVALUATION_SEEDS[:3]  # the first is filmed too
_FILM_S = 360


class RecordingEngine(SumoEngine):
    world_class = "greenband.sim.sumo.camera:FilmedWorld"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._recorded: set[int] = set()

    def reset(self, world: int, episode: Episode) -> None:
        super().reset(world, episode)
        self._recorded.discard(world)
        if episode.seed in _MEASURED_SEEDS:
            scenario = self.scenario
            demand_s = min(scenario.end_s, scenario.demand.last_departure_s) - scenario.begin_s
            from_s = scenario.begin_s + max(1, 60 * math.floor((demand_s - _FILM_S) / 120 + 0.5))
            film_s = _FILM_S + 1 if episode.seed == _MEASURED_SEEDS[0] else 0
            self._processes[world].send("record", [light.id for light in scenario.lights], from_s, from_s + film_s)
            self._recorded.add(world)

    def outcome(self, world: int) -> Outcome:
        if world in self._recorded:
            self._recorded.remove(world)
            self._processes[world].send("footage")
            recording = self._edit(self._processes[world].receive())
            self._outcomes[world] = dataclasses.replace(super().outcome(world), recording=recording)
        return super().outcome(world)

    @cached_property
    def _movements(self) -> Movements:
        return Movements(self.scenario)

    def _edit(self, seen: tuple[Any, ...]) -> dict[str, Any] | None:
        try:
            footage = Footage.of(*seen)
            return measure_service(self._movements, footage) | ({"film": footage.film()} if footage.states else {})
        except Exception as error:  # the run's figures matter more than its pictures
            logging.getLogger(__name__).warning("A run could not be recorded for the report: %r", error)
            return None
