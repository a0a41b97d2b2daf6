"""What an eco-driving policy practises on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from greenband.envs.eco.env import Driver, EcoEnv
from greenband.envs.eco.settings import EcoSettings
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case
from greenband.scenarios.eco.roads import Roads, build_roads
from greenband.seeds import TRAINING_SEEDS

_WINDOWS = 12  # in an episode
_LEAST_SLOTS = 32


def slots_per_case(approaches: Sequence[Approach]) -> int:
    """Twice the vehicles that one of these holds on average, if its queue clears in every green."""
    vehicles = [
        each.lanes * each.inflow_vph / 3600 * (_free_flow_s(each) + each.red_s**2 / each.cycle_s / 2)
        for each in approaches
    ]
    return max(_LEAST_SLOTS, math.ceil(2 * np.mean(vehicles)))


def _free_flow_s(approach: Approach) -> float:
    return (approach.length_m + approach.exit_m) / approach.limit_mps


def staggered_episodes(
    approaches: Sequence[Approach], settings: EcoSettings, at_once: int, seed: Sequence[int]
) -> Iterator[Roads]:
    """Endless episodes in which cases take turns, so that every batch holds many contexts, early and late in theirs."""
    random, window_s = np.random.default_rng(seed), settings.window_s
    pairs, span_s = list(product(approaches, settings.adoptions)), _WINDOWS * window_s
    starts_s = np.linspace(1 - window_s, span_s - 1, at_once * (_WINDOWS + 1)).astype(int).tolist()
    while True:
        turns = np.resize(random.permutation(len(pairs)), len(starts_s))
        cases = [
            Case(*pairs[turn], max(start_s, 0), min(start_s + window_s, span_s))
            for turn, start_s in zip(turns, starts_s, strict=True)
        ]
        yield build_roads(cases, int(random.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop)))


@dataclass(frozen=True, eq=False)
class TrainingRoads:
    """Makes a training environment from a seed, on whichever machine it is sent to."""

    approaches: Sequence[Approach]
    settings: EcoSettings
    engine: str
    at_once: int
    nominal: Driver
    decision_s: int

    def __call__(self, seed: Sequence[int]) -> EcoEnv:
        episodes = staggered_episodes(self.approaches, self.settings, self.at_once, seed)
        slots = self.at_once * slots_per_case(self.approaches)
        return EcoEnv(
            episodes, self.settings, slots, self.engine, self.nominal, training=True, decision_s=self.decision_s
        )

    def twins(self, random: np.random.Generator) -> EcoEnv:
        """One whole episode of cases in like pairs. Heavy traffic and low adoption, where PPO errs, come up most."""
        pairs = list(product(self.approaches, self.settings.adoptions))
        odds = np.array([(1 + 2 * approach.heavy) / adoption**0.6 for approach, adoption in pairs])
        drawn = random.choice(len(pairs), self.at_once, p=odds / odds.sum()).repeat(2)
        cases = [Case(*pairs[each], 0, self.settings.window_s // 2) for each in drawn]
        roads = build_roads(cases, int(random.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop)))
        slots = len(cases) * slots_per_case(self.approaches)
        return EcoEnv(iter([roads]), self.settings, slots, self.engine, self.nominal, decision_s=self.decision_s)

    def __deepcopy__(self, memo: object) -> "TrainingRoads":
        return self  # RLlib copies its configuration often, and this never changes
