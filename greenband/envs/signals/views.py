"""Signal control for other libraries. An episode is the whole scenario, and `reset(seed=n)` runs SUMO's seed n."""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.envs.views import CentralView, ParallelView
from greenband.scenarios.load import load_scenario
from greenband.seeds import TRAINING_SEEDS
from greenband.sim.engine import Episode


def parallel_env(scenario: str | Path, engine: str = "fast", **settings: Any) -> ParallelView:
    """A PettingZoo `ParallelEnv`, whose agents are the lights' ids. The keywords are those of `SignalSettings`."""
    env, reseed = _one_world(scenario, engine, SignalSettings(**settings))
    return ParallelView(env, [light.id for light in env.lights], reseed)


def gym_env(scenario: str | Path, engine: str = "fast", **settings: Any) -> CentralView:
    """A Gymnasium `Env` that controls all the lights at once."""
    return CentralView(*_one_world(scenario, engine, SignalSettings(**settings)))


def _one_world(scenario: str | Path, engine: str, settings: SignalSettings) -> tuple[SignalEnv, Callable[[int], None]]:
    def episodes(first: int) -> Iterator[Episode]:
        return (Episode(seed % TRAINING_SEEDS.stop, settings.demand_scale) for seed in count(first))

    def reseed(seed: int) -> None:
        env.episodes = episodes(seed)

    unseeded = int(np.random.default_rng().integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop // 2))
    env = SignalEnv(load_scenario(str(scenario)), settings, episodes(unseeded), engine)
    return env, reseed
