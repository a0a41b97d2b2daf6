"""One chain of the search for a rule's weights, or for the policy of a local MDP."""

from collections.abc import Sequence
from itertools import count, repeat
from pathlib import Path
from typing import Any

import numpy as np

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.features import STAGE_FEATURES
from greenband.evaluation.signals import play
from greenband.jobs.light_search import LightSearchJob
from greenband.jobs.light_search_task import LightSearch
from greenband.jobs.searched_controllers import LocalMdpJob, RuleJob
from greenband.policies.file import PolicyFile
from greenband.policies.signals.local_mdp import Table, describe_lights
from greenband.policies.signals.rules import GREEDY, StageRule
from greenband.search.annealing import Annealing
from greenband.search.box import Box, Points
from greenband.search.evolution import Evolution
from greenband.search.signals.local_mdp import LocalMdp

_WEIGHT_RANGE, _WEIGHT_STEP = 20.0, 0.25  # the box is centred on the greedy rule


class _ControllerSearch(LightSearch):
    def __init__(self, job: LightSearchJob[Any], search: Any, rivals: Sequence[Any] = ()) -> None:
        super().__init__(job, search, rivals)
        settings = job.settings.model_copy(update={"observation": None})
        engine = settings.engine or "fast"
        worlds = settings.cpus if engine == "sumo" else settings.population
        self.env = SignalEnv(job.scenario, settings, iter(()), engine, worlds, settings.cpus, rewards=False)

    def save_policy(self, path: Path, weights: dict[str, Any], **description: Any) -> None:
        conditions = self.settings.model_dump(include={"timing", "decision_s", "detection_m"})
        PolicyFile("signals", conditions | description, weights).save(path)

    def close(self) -> None:
        self.env.close()
        super().close()


class RuleTask(_ControllerSearch):
    def __init__(self, job: RuleJob) -> None:
        settings, box = job.settings, Box.around(np.full(len(GREEDY), 0.5), _WEIGHT_STEP / _WEIGHT_RANGE)
        rounds = (settings.simulations or job.fast_simulations) // settings.population
        method = Evolution if settings.method == "evolution" else Annealing
        super().__init__(job, method(box, settings.population, settings.seed, rounds), [box.start])

    def play_round(self) -> list[float]:
        env, weights, delays_s = self.env, _weights(self.state.search.ask()), []
        env.episodes = repeat(self.episode())
        for first in range(0, len(weights), env.worlds):
            batch = weights[first : first + env.worlds]
            rule = StageRule(np.resize(batch, (env.worlds, len(GREEDY))))
            delays_s += [outcome.delay_s for outcome in play(env, rule, len(batch))]
        self.state.search.tell(delays_s)
        return delays_s

    def write_product(self, candidate: Points, path: Path) -> None:
        self.save_policy(path, dict(zip(STAGE_FEATURES, _weights(candidate)[:, None], strict=True)), kind="rule")


class LocalMdpTask(_ControllerSearch):
    def __init__(self, job: LocalMdpJob) -> None:
        super().__init__(job, LocalMdp(job.settings.as_printed))

    def play_round(self) -> list[float]:
        self.env.episodes = map(self.episode, count())
        self.state.search.improve(self.env, np.random.default_rng(self.episode().seed))
        return [self.env.engine.outcome(world).delay_s for world in range(self.env.worlds)]

    def write_product(self, candidate: Table, path: Path) -> None:
        lights, as_printed = describe_lights(self.env), self.settings.as_printed
        self.save_policy(path, {"table": candidate}, kind="local-mdp", lights=lights, as_printed=as_printed)


def _weights(points: Points) -> Any:
    return (GREEDY + (points - 0.5) * _WEIGHT_RANGE).astype(np.float32)
