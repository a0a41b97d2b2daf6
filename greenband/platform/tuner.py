"""Running a study's remaining trials under Tune."""

import os
import secrets
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any
from unittest.mock import patch

import ray
from ray import tune
from ray.tune.search import Searcher
from ray.tune.utils.object_cache import _ObjectCache

from greenband.jobs.job import Job
from greenband.platform.cluster import connected
from greenband.platform.recorder import RESTARTS, Recorder
from greenband.platform.resources import Share, share_out
from greenband.platform.schedulers import SCHEDULERS
from greenband.platform.storage import find_checkpoint, require_shared, storage_root
from greenband.platform.trainable import TaskTrial
from greenband.reports.progress import progress
from greenband.runs.folder import RunFolder
from greenband.runs.settings import file_choices, relocate
from greenband.runs.study import Study
from greenband.runs.trial import Trial
from greenband.runs.validation import validate

Describe = Callable[[Trial], dict[str, Any]]  # a trial's part of its Tune config


def run_trials(job: Job[Any], job_name: str, study: Study, run: RunFolder, address: str | None) -> None:
    settings, model = study.settings, job.settings_model
    root = storage_root(run, settings.storage)
    choices = file_choices(settings)  # each scenario is read here, since a worker may not be able to
    jobs = [job.with_settings(validate(model, settings.plain() | choice)) for choice in choices]
    with progress("Trials" if study.size > 1 else "Working") as show, connected(settings, job_name, address) as move:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        share = share_out(settings, study.size_of_round, nodes, offer_gpus=job.uses_gpu and address is not None)
        require_shared(root)
        for each in jobs:
            each.settings = validate(model, relocate(model, each.settings.plain(), move))
        values = relocate(model, settings.plain(), move) | {"cpus": share.cpus, "gpus": share.gpus, "space": {}}

        def describe(trial: Trial) -> dict[str, Any]:
            return {
                "number": trial.number,
                "job": choices.index({name: trial.point[name] for name in choices[0]}),
                "point": relocate(model, trial.point, move),
                "checkpoint": find_checkpoint(root, trial.checkpoint),
            }

        with _adjusted_tune(), closing(Recorder(study, share, show)) as recorder:
            while study.remaining:  # more than once only if a trial is put back after the last was handed out
                tune.run(
                    tune.with_parameters(TaskTrial, jobs=jobs),
                    **_search_options(study, share, {"settings": values}, describe),
                    scheduler=SCHEDULERS[settings.scheduler](settings, share.concurrent),
                    resources_per_trial=tune.PlacementGroupFactory(share.bundles),
                    reuse_actors=True,
                    max_failures=RESTARTS,
                    raise_on_failed_trial=False,
                    storage_path=root,
                    name=f"attempt-{secrets.token_hex(4)}",
                    trial_dirname_creator=lambda trial: f"trial-{trial.config['trial']['number']:03d}",
                    callbacks=[recorder],
                    verbose=0,
                )


def _search_options(study: Study, share: Share, config: dict[str, Any], describe: Describe) -> dict[str, Any]:
    if study.settings.scheduler == "pbt":  # it takes no searcher, and may go back to any trial's checkpoint
        population = [describe(trial) for trial in iter(study.next_trial, None)]
        return {
            "config": config | {"trial": tune.grid_search(population)},
            "checkpoint_config": tune.CheckpointConfig(checkpoint_at_end=True),
        }
    return {
        "config": config,
        "search_alg": StudySearcher(study, describe),
        "num_samples": -1,
        "max_concurrent_trials": share.concurrent,
        "checkpoint_config": tune.CheckpointConfig(checkpoint_at_end=True, num_to_keep=2),
    }


class StudySearcher(Searcher):
    """Hands Tune the trials of a study, whichever searcher picks them. The recorder tells the study their costs."""

    def __init__(self, study: Study, describe: Describe) -> None:
        super().__init__()
        self._study, self._describe = study, describe

    def suggest(self, trial_id: str) -> Any:
        if trial := self._study.next_trial():
            return {"trial": self._describe(trial)}
        return Searcher.FINISHED if self._study.handed_out else None

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        pass

    def save(self, checkpoint_path: str) -> None:
        raise NotImplementedError  # Tune's sign for a searcher that keeps its state elsewhere


@contextmanager
def _adjusted_tune() -> Iterator[None]:
    environment = {
        "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # the recorder writes straight to the run folder
        "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",  # a task gives its cost only now and then
        "TUNE_GLOBAL_CHECKPOINT_S": "3600",  # `resume` reads the run folder, not Tune's snapshots
        "RAY_AIR_NEW_OUTPUT": "0",
    }
    with (
        patch.dict(os.environ, environment),
        patch("ray.tune.tune._setup_signal_catching", threading.Event),  # Tune would return as if it had finished
        patch("ray.tune.execution.tune_controller._ObjectCache", _WarmActors),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


class _WarmActors(_ObjectCache):
    """Tune keeps only one idle actor between a searcher's rounds, and each new one takes seconds to import torch."""

    def cache_object(self, key: Any, obj: Any) -> bool:
        self._cached_objects[key].append(obj)
        self._num_cached_objects += 1
        return True

    def flush_cached_objects(self, force_all: bool = False) -> Generator[Any, None, None]:
        if force_all:
            yield from super().flush_cached_objects(force_all)
