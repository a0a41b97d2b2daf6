"""What a signal policy practises on, and for how long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.envs.batch import Step
from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.envs.signals.spillback import SpillbackBonus
from greenband.scenarios.scenario import Scenario
from greenband.seeds import TRAINING_SEEDS
from greenband.sim.engine import Episode

EPISODE_S = (900, 1800)  # lengths differ so that the worlds of a batch do not stay in step
VOLUME = (0.85, 1.2)
JITTER_S = 60.0


def varied_episodes(scenario: Scenario, demand_scale: float, seed: int | Sequence[int]) -> Iterator[Episode]:
    """Endless episodes that differ in seed, volume, departure times and time of day."""
    rng = np.random.default_rng(seed)
    departures_s = scenario.demand.draws[0]["time_s"]
    while True:
        length_s = min(int(rng.integers(*EPISODE_S)), int(scenario.end_s - scenario.begin_s))
        middle_s = rng.choice(departures_s) if len(departures_s) else scenario.begin_s  # busy times come up more often
        start_s = np.clip(middle_s - length_s / 2, scenario.begin_s, scenario.end_s - length_s)
        start_s = scenario.begin_s + int(start_s - scenario.begin_s)
        yield Episode(
            seed=int(rng.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop)),
            demand_scale=demand_scale * rng.uniform(*VOLUME),
            departure_jitter_s=JITTER_S,
            window_s=(start_s, start_s + length_s),
        )


class _ShapedEnv(SignalEnv):
    def __init__(self, spillback_worth_s: float, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bonus = SpillbackBonus(self, spillback_worth_s)

    def reset(self, worlds: NDArray[np.bool_] | None = None) -> Step:
        self._bonus.reset(slice(None) if worlds is None else worlds)
        return super().reset(worlds)

    def step(self, actions: NDArray[Any]) -> Step:
        step = super().step(actions)
        return replace(step, reward=step.reward + self._bonus(self.settings.decision_s))


@dataclass(frozen=True, eq=False)
class TrainingWorlds:
    """Makes a training environment from a seed, on whichever machine it is sent to."""

    scenario: Scenario
    settings: SignalSettings
    engine: str
    worlds: int
    cpus: int
    spillback_worth_s: float = 0.0  # see `SpillbackBonus`

    def __call__(self, seed: Sequence[int]) -> SignalEnv:
        episodes = varied_episodes(self.scenario, self.settings.demand_scale, seed)
        arguments = self.scenario, self.settings, episodes, self.engine, self.worlds, self.cpus
        return _ShapedEnv(self.spillback_worth_s, *arguments) if self.spillback_worth_s else SignalEnv(*arguments)

    def __deepcopy__(self, memo: object) -> "TrainingWorlds":
        return self  # RLlib copies its configuration often, and a scenario is large and never changes


def default_steps(scenario: Scenario, settings: SignalSettings, engine: str) -> int:
    """Steps of one light to learn from, within the time budget."""
    agents = len(scenario.select_lights(settings.signals))
    per_run = agents * (scenario.end_s - scenario.begin_s) / settings.decision_s
    return int(min(6_000_000, per_run * (1200 if engine == "fast" else 60)))
