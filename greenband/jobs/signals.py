"""Signal control: every junction is an agent that asks for its next stage."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from greenband.jobs.job import Finished
from greenband.jobs.lights import LightsJob, LightsSettings
from greenband.policies.settings import PPOSettings
from greenband.runs.settings import TrainingSettings


class SignalsSettings(LightsSettings, PPOSettings, TrainingSettings):
    algorithm: str = Field(
        "greenband.platform.rllib.signals:configure", description=TrainingSettings.model_fields["algorithm"].description
    )


class SignalsJob(LightsJob[SignalsSettings]):
    settings_model = SignalsSettings
    task = "greenband.platform.training:Training"
    product = "policy.safetensors"
    uses_gpu = True

    def baselines(self) -> Sequence[str]:
        return ("plan", "actuated", "greedy", "max-pressure")

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        from greenband.envs.signals.training import default_steps

        decided = super().prepare(say)
        if self.settings.steps is None:
            decided["steps"] = default_steps(self.scenario, self.settings, decided["engine"])
        return decided

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        if (run / self.product).read_bytes() == (run / "initial.safetensors").read_bytes():
            yield "No trained policy beat the initial weights on the validation seeds, so those were kept."
