"""One Tune trial: any job's task, with checkpoints."""

import json
import math
import shutil
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ray
from ray import tune
from ray.exceptions import RayActorError

from greenband.errors import UserError
from greenband.jobs.job import Job, Task
from greenband.platform.compiling import relay_compilation
from greenband.plugins import load_reference
from greenband.runs.validation import validate

PRODUCTS, COUNTS = "products", "counts.json"  # in a checkpoint, beside the task's own state


class TaskTrial(tune.Trainable):
    """Its config holds the run's `settings`, and under `trial` the `number`, `point` and any earlier `checkpoint`."""

    def setup(self, config: dict[str, Any], jobs: Sequence[Job[Any]] = ()) -> None:
        self._jobs = jobs  # one for each scenario of the study
        self._task: Task | None = None  # built in the first step, where a failure can be reported with its cause
        self._counts = {"steps": 0, "work_s": 0.0}
        self._failed = False
        relay_compilation()

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        self.cleanup()
        TaskTrial.setup(self, new_config, self._jobs)
        return True

    def step(self) -> dict[str, Any]:
        try:
            return self._advance()
        except RayActorError:
            raise  # a lost process is no fault of the trial's, and Tune starts it again from its checkpoint
        except Exception as error:
            self._failed = True
            cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            return {"done": True, "error": " ".join(cause.split()), "traceback": traceback.format_exc()}

    def _advance(self) -> dict[str, Any]:
        task = self._task or self._start()
        started = time.monotonic()
        figures = dict(task.step())
        self._counts["steps"] += 1
        self._counts["work_s"] += time.monotonic() - started
        done = bool(figures["progress"] >= 1)
        if done and not math.isfinite(figures["cost"]):
            raise UserError(f"its cost is {figures['cost']}")
        due = figures.pop("should_checkpoint", False) or time.monotonic() - self._saved_at >= self._checkpoint_s
        return {
            **({"cost": float(figures["cost"])} if "cost" in figures else {}),
            "percent": 100 * float(figures["progress"]),
            "figures": {"steps": self._counts["steps"]} | {name: float(value) for name, value in figures.items()},
            "work_s": self._counts["work_s"],
            "node": ray.get_runtime_context().get_node_id(),
            "should_checkpoint": bool(due),
            "done": done,
        }

    def _start(self, checkpoint: str | None = None) -> Task:
        trial = self.config["trial"]
        job = self._jobs[trial["job"]]
        settings = validate(job.settings_model, self.config["settings"] | trial["point"])
        task = self._task = load_reference(job.task)(job.with_settings(settings))
        self._checkpoint_s, self._saved_at = settings.checkpoint_s, time.monotonic()
        if source := checkpoint or trial["checkpoint"]:
            with tune.Checkpoint(source).as_directory() as folder:
                task.load(Path(folder, "state"))
                self._counts = json.loads(Path(folder, COUNTS).read_bytes())
        return task

    def save_checkpoint(self, checkpoint_dir: str) -> None:
        if self._task and not self._failed:
            for name, write in {"state": self._task.save, PRODUCTS: self._task.write}.items():
                Path(checkpoint_dir, name).mkdir()
                write(Path(checkpoint_dir, name))
            Path(checkpoint_dir, COUNTS).write_text(json.dumps(self._counts))
            self._saved_at = time.monotonic()

    def load_checkpoint(self, checkpoint: Any) -> None:
        self.cleanup()
        self._start(checkpoint)

    def cleanup(self) -> None:
        if self._task:
            self._task.close()
            self._task = None


def fetch_products(checkpoint: tune.Checkpoint, destination: Path) -> None:
    with checkpoint.as_directory() as folder:
        shutil.copytree(Path(folder, PRODUCTS), destination, dirs_exist_ok=True)
