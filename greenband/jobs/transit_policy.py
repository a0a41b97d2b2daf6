"""Learning to build bus routes, on generated cities."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from greenband.counting import counted
from greenband.jobs.built_ins import CITY_SETS
from greenband.jobs.buses import BusJob, BusSettings
from greenband.jobs.job import Finished
from greenband.runs.settings import LOCATION, TrainingSettings, default_for
from greenband.seeds import EVALUATION_SEEDS

if TYPE_CHECKING:
    from greenband.scenarios.transit.task import Task

_GENERATED = "cities"
_JUDGING_STOPS = 40  # twice the training cities', so that the policy is chosen for carrying over to larger ones


class TransitPolicySettings(BusSettings, TrainingSettings):
    scenario: Annotated[str, LOCATION] = Field(_GENERATED, description="where the policy is judged, not trained")
    algorithm: str = default_for(TrainingSettings, "algorithm", "greenband.platform.rllib.transit:configure")
    steps: int = Field(400_000, ge=0, description="environment steps to learn from")
    seeds: int = default_for(TrainingSettings, "seeds", 20)
    validation_seeds: int = default_for(TrainingSettings, "validation_seeds", 16)
    draws: int = default_for(BusSettings, "draws", 10)
    training_stops: int = Field(20, ge=8, le=200, description="of the cities that the policy learns on")
    cities: int = Field(4, ge=1, le=1024, description="in each update")
    networks: int = Field(8, ge=2, le=256, description="built for each city; their mean cost is the baseline")
    layers: int = Field(3, ge=1, le=32, description="of graph attention; the paper has 5")
    heads: int = Field(4, ge=1, le=64, description="of each layer")
    width: int = Field(32, ge=1, le=1024, description="of each layer; the paper has 64")
    lr: float = Field(5e-3, gt=0, description="Adam's learning rate, which falls over the second half")
    entropy: float = Field(0.01, ge=0, description="weight of the bonus for keeping choices open")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width={self.width} must be a multiple of heads={self.heads}")
        if self.scenario == _GENERATED and (self.routes or self.min_stops or self.max_stops or self.start or self.keep):
            raise ValueError("generated cities draw their own limits; to judge on one city, give its scenario too")
        return self


class TransitPolicyJob(BusJob[TransitPolicySettings]):
    settings_model = TransitPolicySettings
    task = "greenband.platform.training:Training"
    product = "policy.safetensors"
    scenarios = CITY_SETS
    uses_gpu = True

    def __init__(self, settings: TransitPolicySettings) -> None:
        from greenband.scenarios.transit.feasibility import require_possible
        from greenband.scenarios.transit.load import load_city

        super().__init__(settings)
        self._given = None if settings.scenario == _GENERATED else self.read_task(load_city(settings.scenario))
        if self._given:
            require_possible(self._given)

    def task_of(self, seed: int) -> "Task":
        import numpy as np

        from greenband.scenarios.transit.synthetic import generate_task

        return self._given or generate_task(_JUDGING_STOPS, np.random.default_rng(seed))

    def caption(self) -> str:
        where = self._given.city.name if self._given else f"unseen cities of {_JUDGING_STOPS} stops"
        return f"{where}: the best of {counted(self.settings.draws, 'network')} built"

    def baselines(self) -> Sequence[str]:
        return tuple(self.controllers)

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        """Set the policy beside its own initial weights."""
        from greenband.evaluation.comparison import compare
        from greenband.reports.tables import comparison_table

        yield from super().conclude(run, trials)
        files = [str(run / name) for name in ("initial.safetensors", self.product)]
        rows = self.score(files, EVALUATION_SEEDS[: self.settings.seeds])
        standings = compare((row | {"controller": Path(row["controller"]).stem} for row in rows), self.metric)
        yield "\n" + comparison_table(standings, self.metric, ())
