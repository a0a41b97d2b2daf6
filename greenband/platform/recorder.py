"""Follows a study from the driver, and writes each event to the run folder at once."""

import time
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ray import tune
from ray.tune.experiment import Trial as TuneTrial

from greenband.errors import UserError
from greenband.platform.compiling import show_compilation
from greenband.platform.resources import Share
from greenband.platform.tensorboard import Events
from greenband.platform.trainable import fetch_products
from greenband.reports.progress import Show
from greenband.runs.study import Study
from greenband.runs.trial import Trial

RESTARTS = 3  # of a trial whose process or node is lost
_DEFAULT_WAIT_S = 120.0


class Recorder(tune.Callback):
    def __init__(self, study: Study, share: Share, show: Show) -> None:
        self._study, self._share, self._show = study, share, show
        self._events = Events(study.run / "tensorboard")
        self._active_at = time.monotonic()

    def on_trial_result(self, iteration: int, trials: Any, trial: TuneTrial, result: dict[str, Any], **_: Any) -> None:
        record = self._record(trial)
        if "error" in result:
            self._fail(record, result["error"], result["traceback"])
            return
        record.point |= trial.config["trial"].get("perturbed", {})
        record.progress, record.node, record.work_s = result["percent"] / 100, result["node"], result["work_s"]
        record.cost = result.get("cost", record.cost)
        self._events.add(record, result["figures"])
        self._report()

    def on_checkpoint(self, iteration: int, trials: Any, trial: TuneTrial, checkpoint: Any, **_: Any) -> None:
        record = self._record(trial)
        if record.status == "unfinished" and record.progress < 1:  # a task is never asked for a step past its end
            record.checkpoint = "/".join(PurePosixPath(checkpoint.path).parts[-3:])  # attempt, trial, checkpoint
            record.save(self._study.run)

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
        record = self._record(trial)
        if record.status == "unfinished":
            try:
                fetch_products(trial.checkpoint, record.folder(self._study.run))
            except OSError as error:
                self._fail(record, f"cannot fetch its files from storage: {error}", "")
                return
            record.status = "finished" if record.progress >= 1 else "stopped"
            self._end(record)

    def on_trial_error(self, iteration: int, trials: Any, trial: TuneTrial, **_: Any) -> None:
        if trial.num_failures <= RESTARTS:  # it was given an idle actor that had died, and Tune does not try again
            self._study.put_back(self._record(trial))
            return
        details = Path(trial.error_file).read_text(errors="replace")
        lost = "its process was lost each time, as when it crashes or runs out of memory"
        self._fail(self._record(trial), lost if "actor died" in details else details.strip().splitlines()[-1], details)

    def on_step_end(self, iteration: int, trials: list[TuneTrial], **_: Any) -> None:
        """Tune would wait for ever for resources that never come."""
        show_compilation()
        wait_s = self._study.settings.wait_s or _DEFAULT_WAIT_S
        if any(trial.status == TuneTrial.RUNNING for trial in reversed(trials)):
            self._active_at = time.monotonic()
        elif time.monotonic() - self._active_at > wait_s:
            raise UserError(
                f"Ray gave no trial its {self._share} in {wait_s:g} s; resume with less, or with a longer wait_s="
            )

    def close(self) -> None:
        self._events.close_all()

    def _record(self, trial: TuneTrial) -> Trial:
        config: Mapping[str, Any] = trial.config["trial"]
        return self._study.trials[config["number"]]

    def _fail(self, record: Trial, cause: str, details: str) -> None:
        record.status, record.error = "failed", cause
        self._end(record)
        (record.folder(self._study.run) / "error.txt").write_text(details or cause, encoding="utf-8")

    def _end(self, record: Trial) -> None:
        record.save(self._study.run)
        self._events.close(record.number)
        self._report()

    def _report(self) -> None:
        study = self._study
        trials = study.trials.values()
        done = sum(trial.progress if trial.status == "unfinished" else 1 for trial in trials) / study.size
        costs = [trial.cost for trial in trials if trial.cost is not None]
        notes = [f"{study.size - study.remaining}/{study.size} trials"] if study.size > 1 else []
        self._show(done, ", ".join(notes + ([f"best cost {min(costs):.5g}"] if costs else [])))
