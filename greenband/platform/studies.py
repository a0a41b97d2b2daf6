"""Trainings that end by scoring themselves in SUMO, so that a study's scores are made in parallel and only once."""

import json
from pathlib import Path

from greenband.jobs.linear import CURVE, LinearJob
from greenband.jobs.methods import SCORES, MethodsJob
from greenband.platform.training import Training
from greenband.seeds import EVALUATION_SEEDS


class EpochTraining(Training):
    """It keeps the policy of every epoch, the initial one included."""

    def __init__(self, job: LinearJob) -> None:
        super().__init__(job)
        self._linear, self._epochs = job, self.kept / "epochs"
        self._epochs.mkdir()

    def step(self) -> dict[str, float]:
        figures = super().step()
        self.algorithm.write_policy(self._epochs / f"{self.algorithm.iteration:04d}.safetensors")
        if figures["progress"] == 1:
            _write(self.kept / CURVE, self._linear.curve(sorted(self._epochs.glob("*.safetensors"))))
        return figures


class MethodTraining(Training):
    def __init__(self, job: MethodsJob) -> None:
        super().__init__(job.method_job(job.settings.method))
        self._study = job

    def step(self) -> dict[str, float]:
        figures, study = super().step(), self._study
        if figures["progress"] == 1:
            rows = list(study.score([str(self.kept / study.product)], EVALUATION_SEEDS[: study.settings.seeds]))
            effort = {name: self.state[name] for name in ("steps", "cpu_s")}
            runs = [{name: figure for name, figure in row.items() if name != "controller"} for row in rows]
            _write(self.kept / SCORES, {**effort, "rows": runs})
        return figures


def _write(file: Path, content: object) -> None:
    file.write_text(json.dumps(content), encoding="utf-8")
