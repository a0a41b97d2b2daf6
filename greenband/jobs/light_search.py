"""What the jobs that search on traffic lights share: their budget and their baseline."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from pydantic import Field

from greenband.jobs.lights import LightsJob, LightsSettings
from greenband.runs.settings import MAX_SEEDS

_SUMO_SIMULATIONS = 240  # two cores run these in about the time of 120 SUMO runs


class LightSearchSettings(LightsSettings):
    simulations: int | None = Field(None, ge=1, le=10**8, description="the search's budget; fewer by default in SUMO")
    population: int = Field(16, ge=2, le=1024, description="simulations in a round")
    window_s: float | None = Field(None, ge=60, description="simulate random stretches of this length, not the whole")
    validation_seeds: int = Field(5, ge=1, le=MAX_SEEDS, description="SUMO seeds on which the finalists compete")


S = TypeVar("S", bound=LightSearchSettings)


class LightSearchJob(LightsJob[S]):
    fast_simulations: ClassVar[int]  # the default budget

    def baselines(self) -> Sequence[str]:
        return ("plan",)

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        decided = super().prepare(say)
        default = self.fast_simulations if decided["engine"] == "fast" else _SUMO_SIMULATIONS
        return decided | {"simulations": self.settings.simulations or default}
