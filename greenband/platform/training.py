"""The task of a job that learns: run its RLlib algorithm, and keep the policy that does best on validation seeds."""

import json
import math
import re
import shutil
import tempfile
import time
from numbers import Real
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from ray.rllib.utils.metrics import NUM_ENV_STEPS_SAMPLED_LIFETIME
from ray.tune.result import AUTO_RESULT_KEYS, DONE
from ray.tune.trainable import trainable
from ray.tune.utils import flatten_dict

from greenband.errors import UserError
from greenband.jobs.job import Job
from greenband.platform.rllib.algorithm import LEARNING_CPU_S
from greenband.plugins import load_reference
from greenband.seeds import VALIDATION_SEEDS

_TUNES_OWN = {*AUTO_RESULT_KEYS, DONE}
_BOOKKEEPING = re.compile(  # two thirds of RLlib's figures, which would bury the rest in TensorBoard
    r"^(timers|perf|fault_tolerance|env_runner_group)/|__all_modules__|_seq_no$|_batch_size_mean$"
    r"|(^|/)num_(env_steps|module_steps|training_step|trainable)"
)
_PATIENCE_S = 300  # iterations come back empty while a lost runner is replaced


class Training:
    def __init__(self, job: Job[Any]) -> None:
        self._job = job
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.kept = Path(self._scratch.name, "kept")
        self.kept.mkdir()
        with patch.object(trainable, "DEFAULT_STORAGE_PATH", self._scratch.name):  # else it makes ~/ray_results
            config = load_reference(job.settings.algorithm)(job)
            config.budget_s = job.settings.budget_s
            self.algorithm = config.build_algo()
        self.state: dict[str, Any] = {"steps": 0, "cpu_s": 0.0, "validated": -1, "cost": math.inf}

    def step(self) -> dict[str, float]:
        """One iteration. The first step only keeps the initial weights and may score them, for later ones to beat."""
        settings, state = self._job.settings, self.state
        figures = self._learn() if state["validated"] >= 0 else {}
        done, whole = (state["cpu_s"], settings.budget_s) if settings.budget_s else (state["steps"], settings.steps)
        progress = min(1.0, done / whole) if whole else 1.0
        stage = math.floor(progress * settings.validations)
        if state["validated"] < 0:
            self.algorithm.write_policy(self.kept / f"initial{Path(self._job.product).suffix}")
        if stage == 0 and not settings.validate_initial:
            state["validated"] = 0
        elif stage > state["validated"]:
            figures |= {"validation_cost": self._validate(), "cost": state["cost"], "should_checkpoint": True}
            state["validated"] = stage
        elif progress == 1:
            figures["cost"] = state["cost"]
        return figures | {"steps": state["steps"], "progress": progress}

    def _learn(self) -> dict[str, float]:
        deadline = time.monotonic() + _PATIENCE_S
        while (result := self.algorithm.train()).get(NUM_ENV_STEPS_SAMPLED_LIFETIME, 0) <= self.state["steps"]:
            if time.monotonic() > deadline:
                raise UserError(f"the algorithm's {NUM_ENV_STEPS_SAMPLED_LIFETIME} stood still for {_PATIENCE_S} s")
            time.sleep(0.2)
        result.pop("config", None)
        if self._job.settings.budget_s and LEARNING_CPU_S not in result:
            raise UserError(f"budget_s needs an algorithm that reports {LEARNING_CPU_S}; give steps instead")
        self.state["cpu_s"] = float(result.get(LEARNING_CPU_S, 0))
        self.state["steps"] = int(result[NUM_ENV_STEPS_SAMPLED_LIFETIME])
        figures = {name: float(value) for name, value in flatten_dict(result).items() if isinstance(value, Real)}
        return {name: value for name, value in figures.items() if not (name in _TUNES_OWN or _BOOKKEEPING.search(name))}

    def _validate(self) -> float:
        candidate = Path(self._scratch.name, self._job.product)
        self.algorithm.write_policy(candidate)
        with torch.random.fork_rng(devices=[]):  # building a model draws numbers, here or in another process
            cost = self._job.cost(candidate, VALIDATION_SEEDS[: self._job.settings.validation_seeds])
        if cost <= self.state["cost"] or not (self.kept / candidate.name).exists():
            candidate.replace(self.kept / candidate.name)
            self.state["cost"] = cost
        return cost

    def write(self, folder: Path) -> None:
        shutil.copytree(self.kept, folder, dirs_exist_ok=True)

    def save(self, folder: Path) -> None:
        self.algorithm.save_to_path(folder / "algorithm")
        self.write(folder / "kept")
        (folder / "training.json").write_text(json.dumps(self.state))

    def load(self, folder: Path) -> None:
        self.algorithm.restore_from_path(str(folder / "algorithm"))
        shutil.copytree(folder / "kept", self.kept, dirs_exist_ok=True)
        self.state |= json.loads((folder / "training.json").read_bytes())

    def close(self) -> None:
        self.algorithm.stop()
        self._job.close()
        self._scratch.cleanup()
