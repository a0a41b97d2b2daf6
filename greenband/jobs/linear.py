"""The interpretable controller: a stage's value is a weighted sum of the queues and of the stage now shown."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from greenband.jobs.dqn import QLearningSettings
from greenband.jobs.job import Finished, Recordings
from greenband.jobs.signals import SignalLearningJob, records
from greenband.reports.exhibits import Exhibit
from greenband.runs.settings import default_for
from greenband.seeds import EVALUATION_SEEDS

CURVE = "epochs.json"  # in each trial's folder
WEIGHTS = "weights.txt"

_CURVES = "curves.json"
_EPOCH_S = 1800  # of traffic in each world
_MOST_LIGHTS_SHOWN = 3


class LinearSettings(QLearningSettings):
    method: Literal["network", "sgd", "informed-sgd", "least-squares", "informed"] = Field(
        "least-squares", description="32 neurons; or linear: by SGD from random or informed weights, solved, or fixed"
    )
    epochs: int = Field(10, ge=1, le=1000, description="each adds half an hour of traffic in each world, and learns")
    observation: Literal["queues"] = Field("queues", description="each lane's queue, and the stage")
    worlds: int = Field(8, ge=1, le=4096, description="simulated at once by each runner")
    algorithm: str = default_for(QLearningSettings, "algorithm", "greenband.platform.rllib.linear:configure")


class LinearJob(SignalLearningJob[LinearSettings]):
    settings_model = LinearSettings
    task = "greenband.platform.studies:EpochTraining"

    def default_steps(self, engine: str) -> int:
        settings = self.settings
        return settings.epochs * settings.worlds * len(self.lights) * (_EPOCH_S // settings.decision_s)

    def curve(self, policies: Sequence[Path]) -> dict[str, Any]:
        """Score each epoch's policy in SUMO, on the evaluation seed that has this repeat's number."""
        from greenband.envs.signals.env import SignalEnv
        from greenband.evaluation.signals import play
        from greenband.policies.signals.loading import load_controller
        from greenband.sim.engine import Episode

        settings, outcomes = self.settings, {}
        episode = Episode(EVALUATION_SEEDS[settings.seed % len(EVALUATION_SEEDS)], settings.demand_scale)
        with closing(SignalEnv(self.scenario, settings, repeat(episode), "sumo", rewards=False)) as env:
            for content, file in {file.read_bytes(): file for file in policies}.items():
                (outcomes[content],) = play(env, load_controller(file, settings)[0](env))
        by_epoch = [outcomes[file.read_bytes()] for file in policies]
        return {
            "delay_s": [outcome.delay_s for outcome in by_epoch],
            "throughput": [sum(outcome.throughput.values()) for outcome in by_epoch],
        }

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        """The weights are those of the run's policy or, where the network won, of the best linear one."""
        from greenband.policies.file import load_policy
        from greenband.reports.linear import epoch_table, weight_tables

        curves = records(trials, CURVE)
        (run / _CURVES).write_text(json.dumps(curves), encoding="utf-8")
        yield epoch_table(curves)
        linear = [
            (each.cost, each.folder, each.settings.method) for each in trials if each.settings.method != "network"
        ]
        if not linear:
            return
        _, folder, method = min(linear) if self.settings.method == "network" else (0, run, self.settings.method)
        policy = load_policy(folder, "signals")
        tables = weight_tables(method, policy.description["labels"], policy.weights["output.weight"])
        (run / WEIGHTS).write_text("\n".join(tables).lstrip() + "\n", encoding="utf-8")
        yield from tables[:_MOST_LIGHTS_SHOWN]
        if len(tables) > _MOST_LIGHTS_SHOWN:
            yield f"\nEvery light's weights are in {WEIGHTS}."
        if self.settings.method != "informed":
            yield from super().conclude(run, trials)

    def exhibits(self, run: Path, recordings: Recordings) -> Iterator[Exhibit]:
        from greenband.reports.linear import epoch_charts

        if (run / _CURVES).exists():
            yield from epoch_charts(json.loads((run / _CURVES).read_bytes()))
        yield from super().exhibits(run, recordings)
