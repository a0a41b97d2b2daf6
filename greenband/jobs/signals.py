"""Signal control: every junction is an agent that asks for its next stage."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from greenband.jobs.job import Finished
from greenband.jobs.lights import LightsJob, LightsSettings
from greenband.policies.settings import PPOSettings
from greenband.runs.settings import TrainingSettings, default_for


class SignalLearningSettings(LightsSettings, TrainingSettings):
    pass


class SignalsSettings(SignalLearningSettings, PPOSettings):
    algorithm: str = default_for(TrainingSettings, "algorithm", "greenband.platform.rllib.signals:configure")


S = TypeVar("S", bound=SignalLearningSettings)


class SignalLearningJob(LightsJob[S]):
    """What the jobs that learn a signal controller with RLlib have in common."""

    task = "greenband.platform.training:Training"
    product = "policy.safetensors"
    uses_gpu = True

    @classmethod
    def sharing(cls, other: LightsJob[Any], settings: S) -> Self:
        """A job on the scenario that another has read."""
        job = cls.__new__(cls)
        job.scenario = other.scenario
        job._adopt(settings)
        return job

    def baselines(self) -> Sequence[str]:
        return ("plan", "actuated", "greedy", "max-pressure")

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        decided = super().prepare(say)
        if self.settings.steps is None:
            decided["steps"] = self.default_steps(decided["engine"])
        return decided

    def default_steps(self, engine: str) -> int:
        from greenband.envs.signals.training import default_steps

        return default_steps(self.scenario, self.settings, engine)


class SignalsJob(SignalLearningJob[SignalsSettings]):
    settings_model = SignalsSettings


def records(trials: Sequence[Finished], name: str) -> list[dict[str, Any]]:
    """A JSON file of each trial of a study. Its `method` also names the other settings in which the trials differ."""
    points = [trial.settings.model_dump(exclude={"method", "seed"}) for trial in trials]
    varied = [key for key in points[0] if any(point[key] != points[0][key] for point in points)]
    return [
        json.loads((trial.folder / name).read_bytes())
        | {"method": " ".join([trial.settings.method, *(f"{key}={point[key]}" for key in varied)])}
        for trial, point in zip(trials, points, strict=True)
    ]
