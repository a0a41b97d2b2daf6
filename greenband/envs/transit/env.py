"""The construction MDP as a batched environment, and its Gymnasium view."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from greenband.envs.batch import Observation, Step
from greenband.envs.transit.construction import Construction, blank_observations, observation_space
from greenband.envs.transit.site import Site
from greenband.scenarios.transit.task import Task

Tasks = Callable[[np.random.Generator], Task]  # draws a task; all must have as many stops


class ConstructionEnv:
    """An episode builds one network, and its rewards sum to minus the network's cost.

    Each `group` of neighbouring worlds gets the same task, so that they can be each other's baseline.
    """

    agents = 1

    def __init__(self, tasks: Tasks, seed: Sequence[int], worlds: int = 1, group: int = 1) -> None:
        self._tasks, self.rng, self.worlds, self._group = tasks, np.random.default_rng(seed), worlds, group
        count = tasks(self.rng).city.stop_count
        self.observation_space = observation_space(count)
        self.action_space: spaces.Space[Any] = spaces.Discrete(2 * count + 1)
        self._observation = blank_observations(count, worlds, 1)
        self.constructions: dict[int, Construction] = {}
        self._charged = np.zeros(worlds)
        self._figures: dict[str, list[float]] = defaultdict(list)

    def reset(self, worlds: np.ndarray | None = None) -> Step:
        fresh = np.ones(self.worlds, bool) if worlds is None else worlds
        sites = {group: Site(self._tasks(self.rng)) for group in np.unique(np.flatnonzero(fresh) // self._group)}
        for world in np.flatnonzero(fresh).tolist():
            site, seen = sites[world // self._group], {name: rows[world, 0] for name, rows in self._observation.items()}
            self.constructions[world] = Construction(site, seen)
            self.constructions[world].begin(site.task.keep)
        self._charged[fresh] = 0
        return self._describe(np.zeros(self.worlds), fresh)

    def step(self, actions: np.ndarray) -> Step:
        before = self._charged.copy()
        for world, construction in self.constructions.items():
            if not construction.done:
                construction.act(int(actions[world, 0]))
                self._charged[world] = construction.cost
                if construction.done:
                    self._figures["network_cost"].append(construction.cost)
        return self._describe(before - self._charged, np.zeros(self.worlds, bool))

    def metrics(self) -> dict[str, float]:
        figures, self._figures = self._figures, defaultdict(list)
        return {name: fmean(values) for name, values in figures.items()}

    def close(self) -> None:
        pass

    def _describe(self, reward: np.ndarray, first: np.ndarray) -> Step:
        done = np.array([construction.done for construction in self.constructions.values()])
        going = ~done[:, None]
        return Step(self._observation, reward.astype(np.float32)[:, None], going, first[:, None], going, ~going, done)


class ConstructionView(gymnasium.Env[Observation, int]):
    """Builds networks for one task, or for a fresh one in each episode. `info["routes"]` holds the finished routes."""

    def __init__(self, task: Task | Tasks) -> None:
        self._env = ConstructionEnv(task if callable(task) else lambda _: task, [0])
        self.observation_space, self.action_space = self._env.observation_space, self._env.action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._env.rng = self.np_random
        return self._unbatched(self._env.reset())

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        step = self._env.step(np.array([[action]]))
        observation, info = self._unbatched(step)
        return observation, float(step.reward[0, 0]), bool(step.done[0]), False, info

    def _unbatched(self, step: Step) -> tuple[Observation, dict[str, Any]]:
        construction = self._env.constructions[0]
        routes = [[construction.site.task.city.ids[stop] for stop in route] for route in construction.routes]
        return {name: rows[0, 0].copy() for name, rows in step.observation.items()}, {"routes": routes}
