"""A study of ways to learn signal control: each trial trains one experiment, all under the same conditions."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from greenband.errors import UserError
from greenband.jobs.job import Finished
from greenband.jobs.signals import SignalLearningJob, SignalLearningSettings, records
from greenband.jobs.table import job_class
from greenband.runs.experiment import read_experiment
from greenband.runs.folder import RunFolder
from greenband.runs.settings import default_for, given_texts
from greenband.runs.validation import validate

SCORES = "scores.json"  # in each trial's folder

_TRAFFIC = {"scenario", "routes", "signals", "demand_scale"}
_OWN = {"method", "metrics", "space", "validate_initial"}  # any other setting with a value replaces each method's


class MethodsSettings(SignalLearningSettings):
    method: str = Field("emarlin-transformer", description="an experiment that learns signal control")
    metrics: Literal[True] = Field(True, description="the table needs the delay at each light")
    algorithm: str | None = default_for(SignalLearningSettings, "algorithm", None)  # type: ignore[assignment]


class MethodsJob(SignalLearningJob[MethodsSettings]):
    settings_model = MethodsSettings
    task = "greenband.platform.studies:MethodTraining"

    def __init__(self, settings: MethodsSettings) -> None:
        self._experiments: dict[str, dict[str, Any]] = {}  # read here, since a worker may not see the user's files
        super().__init__(settings)

    def _adopt(self, settings: MethodsSettings) -> None:
        super()._adopt(settings)
        if varied := _TRAFFIC & settings.space.keys():
            raise UserError(
                f"space.{min(varied)}: a study compares methods on the same traffic; run one for each value"
            )
        for method in set(given_texts(settings, ["method"])) - self._experiments.keys():
            layers = read_experiment(method, "train")
            self._experiments[method] = {name: value for layer in layers for name, value in layer.values.items()}

    def baselines(self) -> Sequence[str]:
        return ("plan",)

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        for method in self._experiments:
            self.method_job(method)
        return {"engine": super().prepare(say)["engine"]}

    def method_job(self, method: str) -> SignalLearningJob[Any]:
        values = dict(self._experiments[method])
        kind = job_class(str(values.pop("job", None)))
        if not issubclass(kind, SignalLearningJob) or issubclass(kind, MethodsJob):
            raise UserError(f"method={method}: this experiment does not train a signal controller")
        values |= self.settings.model_dump(exclude=_OWN, exclude_none=True) | {"space": {}}
        job = kind.sharing(self, validate(kind.settings_model, values))
        steps = job.default_steps(job.settings.engine or "fast") if job.settings.steps is None else job.settings.steps
        return job.with_settings(job.settings.model_copy(update={"steps": steps}))

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        from greenband.reports.methods import junction_table, method_table

        trainings = records(trials, SCORES)
        plan = [row for row in RunFolder(run).rows() if row["controller"] == "plan"]
        yield from (junction_table(plan, trainings), method_table(plan, trainings))
