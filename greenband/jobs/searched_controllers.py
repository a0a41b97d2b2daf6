"""Controllers that `tune` finds without a neural network: a rule's weights, and each light's local MDP."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from greenband.jobs.light_search import LightSearchJob, LightSearchSettings
from greenband.runs.settings import default_for


class RuleSettings(LightSearchSettings):
    method: Literal["evolution", "annealing"] = Field("evolution", description="how the weights are searched")
    window_s: float | None = default_for(LightSearchSettings, "window_s", 900)


class RuleJob(LightSearchJob[RuleSettings]):
    settings_model = RuleSettings
    task = "greenband.jobs.searched_controller_tasks:RuleTask"
    product = "policy.safetensors"
    fast_simulations = 2000

    def baselines(self) -> Sequence[str]:
        return ("plan", "greedy")


class LocalMdpSettings(LightSearchSettings):
    as_printed: bool = Field(False, description="the paper's state, estimated under random switching alone")


class LocalMdpJob(LightSearchJob[LocalMdpSettings]):
    settings_model = LocalMdpSettings
    task = "greenband.jobs.searched_controller_tasks:LocalMdpTask"
    product = "policy.safetensors"
    fast_simulations = 240
