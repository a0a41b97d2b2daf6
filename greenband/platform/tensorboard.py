"""TensorBoard events for each trial, written into the run folder as they arrive."""

import math
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter
from tensorboardX.summary import hparams

from greenband.runs.trial import Trial


class Events:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers: dict[int, SummaryWriter] = {}
        self._steps: dict[int, int] = {}

    def add(self, trial: Trial, figures: Mapping[str, float]) -> None:
        step = int(figures["steps"])
        if step < self._steps.get(trial.number, math.inf):
            self._open(trial, step)
        self._steps[trial.number] = step
        for name, value in figures.items():
            if name != "steps" and math.isfinite(value):
                self._writers[trial.number].add_scalar(name, value, step)

    def _open(self, trial: Trial, step: int) -> None:
        """A trial that goes back to a checkpoint withdraws what it logged after that."""
        self.close(trial.number)
        writer = SummaryWriter(str(self._folder / trial.name), purge_step=step, flush_secs=5, max_queue=1000)
        point = {name: value if isinstance(value, int | float) else str(value) for name, value in trial.point.items()}
        for summary in hparams(point, {"cost": 0}):
            writer.file_writer.add_summary(summary)
        self._writers[trial.number] = writer

    def close(self, number: int) -> None:
        if writer := self._writers.pop(number, None):
            writer.close()
            del self._steps[number]

    def close_all(self) -> None:
        for number in list(self._writers):
            self.close(number)
