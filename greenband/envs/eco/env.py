"""The batched environment. Its one world holds many approaches, each with its own context."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Step
from greenband.envs.eco.observation import observe
from greenband.envs.eco.records import FEATURES, Table, named
from greenband.envs.eco.reward import share_costs
from greenband.envs.eco.safety import KINDS
from greenband.envs.eco.seats import Seats
from greenband.envs.eco.settings import EcoSettings
from greenband.envs.eco.tracking import Traffic
from greenband.scenarios.eco.approach import ACCEL_MPS2, DECEL_MPS2
from greenband.scenarios.eco.roads import Roads
from greenband.sim.emissions import HBEFA4, PHEMLIGHT5
from greenband.sim.engine import Engine, Episode
from greenband.sim.engines import open_engine

_LEAST_CHOICE_MPS2 = 0.05


class Driver(Protocol):
    """A controller, or the nominal policy under a learned one."""

    def act(self, states: NDArray[np.float32]) -> NDArray[Any]:
        """From observations, [row, feature], to the accelerations that it wants, [row]. See `records.named`."""


def limited(accelerations: NDArray[Any], states: Table) -> NDArray[np.float32]:
    """Hold accelerations to the safety limit. What is not a number brakes."""
    return np.fmin(np.fmax(accelerations, states["lowest_mps2"]), states["highest_mps2"], dtype=np.float32)


class EcoEnv:
    """See `BatchEnv`. With a `nominal` driver, its safe acceleration is part of the observation.

    An episode lasts until every vehicle has left. In `training` it ends with the arrivals, and keeps fewer accounts.
    """

    worlds = 1
    engine: Engine

    def __init__(
        self,
        episodes: Iterator[Roads],
        settings: EcoSettings,
        agents: int,
        engine: str = "fast",
        nominal: Driver | None = None,
        training: bool = False,
        decision_s: int = 1,
    ) -> None:
        self.episodes, self.settings, self.agents = episodes, settings, agents
        self._engine_name, self._nominal, self._training = engine, nominal, training
        self._observation = {"vehicle": np.zeros((1, agents, len(FEATURES)), np.float32)}
        self._advised, self._decision_s = np.zeros(agents, np.float32), decision_s
        if nominal:
            self._observation["nominal"] = self._advised[None, :, None]
        self._states = named(self._observation["vehicle"][0])
        shapes = {name: array.shape[2:] for name, array in self._observation.items()}
        self.observation_space = spaces.Dict({name: spaces.Box(-np.inf, np.inf, shapes[name]) for name in shapes})
        self.action_space: spaces.Space[Any] = spaces.Box(-DECEL_MPS2, ACCEL_MPS2, (1,))
        self.vehicle_steps = 0  # over all episodes, humans included

    def reset(self, worlds: NDArray[np.bool_] | None = None) -> Step:
        self.close()
        self.roads = roads = next(self.episodes)
        self.engine = open_engine(self._engine_name, roads.scenario)
        self.engine.reset(0, Episode(roads.seed))
        self.traffic = Traffic(roads, (HBEFA4,) if self._training else (HBEFA4, PHEMLIGHT5))
        self.seats, self._random = Seats(self.agents), np.random.default_rng(roads.seed)
        self._lights = np.zeros((1, 1, roads.scenario.signal_count), np.uint8)  # unread, as the programs run
        self._end_s = roads.scenario.demand.last_departure_s if self._training else roads.scenario.end_s
        self._measured_s, self._residuals = 0.0, np.zeros(self.agents, np.float32)
        self._look()
        return self._report(self.engine.backlog[0].copy())

    def step(self, actions: NDArray[Any]) -> Step:
        """Each agent keeps its action's distance from the nominal one until it is next due."""
        self._residuals[self._choosing] = actions.reshape(self.agents)[self._choosing] - self._advised[self._choosing]
        self.seats.begin_step()
        waited_s = np.zeros_like(self.engine.backlog[0])
        for _ in range(self._decision_s):
            self._drive(self._advised + self._residuals)
            self._residuals[self.seats.first] = 0
            waited_s += self.engine.backlog[0]
            self._look()
        return self._report(waited_s)

    def metrics(self) -> dict[str, float]:
        """Means over the vehicles that have left since the last call, and the vehicle steps so far."""
        left = self.traffic.cars[self.traffic.cars["left_s"] > self._measured_s]
        self._measured_s = float(self.engine.time_s[0]) - 1
        figures = {"co2_g": left["co2_g"][:, 0], "travel_time_s": left["left_s"] - left["due_s"]} if len(left) else {}
        return {"vehicle_steps": self.vehicle_steps} | {name: float(each.mean()) for name, each in figures.items()}

    def close(self) -> None:
        if hasattr(self, "engine"):
            self.engine.close()

    def _drive(self, wanted: NDArray[np.float32]) -> None:
        """Noise is added first, and the safety limit applies last."""
        settings, agents = self.settings, np.flatnonzero(self.seats.alive)
        if settings.noise or settings.bias:
            wanted[agents] += self._random.normal(settings.bias, settings.noise, len(agents))
        commands = np.full((1, self.engine.slots_used[0]), np.nan, np.float32)
        commands[0, self.seats.engine_slot[agents]] = limited(wanted, self._states)[agents]
        self.engine.advance(self._lights, commands)
        self.traffic.follow(self.engine)
        self.seats.update(self.traffic)
        self.vehicle_steps += len(self.traffic.order)
        if not self._training:
            self.traffic.check_gaps()

    def _look(self) -> None:
        traffic, states = self.traffic, self._states
        observe(traffic.cars, traffic.order, traffic.roads, KINDS, float(self.engine.time_s[0]), states)
        self._due = self.seats.alive & (states["highest_mps2"] - states["lowest_mps2"] > _LEAST_CHOICE_MPS2)
        self._choosing = np.flatnonzero(self._due)
        if self._nominal and len(self._choosing):
            seen = self._observation["vehicle"][0].take(self._choosing, axis=0)
            self._advised[self._choosing] = limited(self._nominal.act(seen), named(seen))

    def _report(self, waited_s: NDArray[np.int32]) -> Step:
        traffic, seats, settings = self.traffic, self.seats, self.settings
        reward, weights = (
            np.zeros(self.agents, np.float32),
            (settings.time_gps, settings.care, settings.team, settings.green_gps),
        )
        share_costs(traffic.cars, traffic.order, traffic.roads, traffic.tables[0], waited_s, weights, reward)
        reward[seats.first] = 0
        done = np.array([self.engine.time_s[0] >= self._end_s or not traffic.remaining])
        alive, first, terminated = seats.alive[None], seats.first[None], seats.terminated[None]
        return Step(self._observation, reward[None], alive, first, self._due[None], terminated, done)
