"""Eco-driving for other libraries: one approach as a PettingZoo `ParallelEnv`, whose agents come and go."""

from itertools import count
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from greenband.envs.batch import Step
from greenband.envs.eco.env import EcoEnv
from greenband.envs.eco.settings import EcoSettings
from greenband.errors import UserError
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case, most_arrivals
from greenband.scenarios.eco.roads import build_roads
from greenband.seeds import TRAINING_SEEDS


class VehicleView(ParallelEnv):
    """Seconds without an equipped vehicle are skipped. `due` in an agent's info says whether its action will count."""

    metadata = {"name": "greenband-eco", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(self, case: Case, settings: EcoSettings, engine: str) -> None:
        self._case = case
        self.possible_agents = [f"vehicle_{row}" for row in range(most_arrivals(case))]
        self.agents: list[str] = []
        self.env = EcoEnv(iter(()), settings, case.approach.room, engine)
        self._slots: dict[str, int] = {}
        self._reseed(int(np.random.default_rng().integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop // 2)))

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.env.observation_space["vehicle"]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.env.action_space

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self._reseed(seed)
        self._slots = {}
        observations, *_, infos = self._report(self.env.reset())
        return observations, infos

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        wanted = np.zeros((self.env.agents, 1), np.float32)
        for name, slot in self._slots.items():
            wanted[slot] = actions[name]
        return self._report(self.env.step(wanted))

    def close(self) -> None:
        self.env.close()

    def _reseed(self, first: int) -> None:
        self.env.episodes = (build_roads([self._case], seed % TRAINING_SEEDS.stop) for seed in count(first))

    def _report(self, step: Step) -> tuple[dict[str, Any], ...]:
        entries = {name: _entry(step, slot) for name, slot in self._slots.items() if step.terminated[0, slot]}
        while not (step.alive.any() or step.done[0]):
            step = self.env.step(np.zeros(self.env.agents))
        self._slots = {self.possible_agents[self.env.seats.car[slot]]: int(slot) for slot in step.alive[0].nonzero()[0]}
        entries |= {name: _entry(step, slot) for name, slot in self._slots.items()}
        self.agents = [] if step.done[0] else list(self._slots)
        return tuple({name: entry[part] for name, entry in entries.items()} for part in range(5))


def _entry(step: Step, slot: int) -> tuple[Any, ...]:
    seen, terminated = step.observation["vehicle"][0, slot].copy(), bool(step.terminated[0, slot])
    truncated = bool(step.done[0]) and not terminated
    return seen, float(step.reward[0, slot]), terminated, truncated, {"due": bool(step.due[0, slot])}


def parallel_env(approach: Approach, engine: str = "fast", **settings: Any) -> VehicleView:
    """The keywords are those of `EcoSettings`. Every vehicle is equipped unless `adoption` says otherwise."""
    if fault := approach.fault():
        raise UserError(f"this approach cannot be simulated: {fault}")
    chosen = EcoSettings(**settings)
    return VehicleView(Case(approach, chosen.adoption or 1.0, 0, chosen.window_s), chosen, engine)
