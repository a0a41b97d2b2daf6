"""Running a study's remaining trials under Tune."""

import itertools
import os
import secrets
import warnings
from collections.abc import Callable, Generator
from typing import Any
from unittest.mock import patch

import ray
from ray import tune
from ray.tune.execution import tune_controller
from ray.tune.search import Searcher
from ray.tune.utils.object_cache import _ObjectCache

from greenband.jobs.job import Job
from greenband.platform.cluster import connected
from greenband.platform.recorder import Recorder
from greenband.platform.resources import share_out
from greenband.platform.schedulers import SCHEDULERS
from greenband.platform.storage import find_checkpoint, require_shared, storage_root
from greenband.platform.trainable import TaskTrial
from greenband.reports.progress import progress
from greenband.runs.folder import RunFolder
from greenband.runs.settings import Settings, location_names, relocate
from greenband.runs.study import Study
from greenband.runs.trial import Trial
from greenband.runs.validation import validate

_RESTARTS = 3  # of a trial whose process or node is lost
_TUNE_ENVIRONMENT = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # the recorder writes straight to the run folder
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",  # a task gives its cost only now and then
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "3600",  # `resume` reads the run folder, not Tune's snapshots
    "RAY_AIR_NEW_OUTPUT": "0",
}


class StudySearcher(Searcher):
    """Hands Tune the trials of a study, whichever searcher picks them. The recorder tells the study their costs."""

    def __init__(self, study: Study, describe: Callable[[Trial], dict[str, Any]]) -> None:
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


class _WarmActors(_ObjectCache):
    """Tune keeps only one idle actor between a searcher's rounds, and each new one takes seconds to import torch."""

    def cache_object(self, key: Any, obj: Any) -> bool:
        self._cached_objects[key].append(obj)
        self._num_cached_objects += 1
        return True

    def flush_cached_objects(self, force_all: bool = False) -> Generator[Any, None, None]:
        if force_all:
            yield from super().flush_cached_objects(force_all)


def run_trials(job: Job[Any], job_name: str, study: Study, run: RunFolder, address: str | None) -> None:
    settings = study.settings
    root = storage_root(run, settings.storage)
    variants = _variants(settings)
    jobs = [job.with_settings(validate(job.settings_model, settings.plain() | variant)) for variant in variants]
    with (
        progress("Trials" if study.size > 1 else "Working") as show,
        connected(settings, job_name, address) as move,
        patch.dict(os.environ, _TUNE_ENVIRONMENT),
        patch.object(tune_controller, "_ObjectCache", _WarmActors),
        warnings.catch_warnings(action="ignore"),
    ):
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        share = share_out(settings, study.size_of_round, nodes, offer_gpus=job.uses_gpu and address is not None)
        require_shared(root)

        def describe(trial: Trial) -> dict[str, Any]:
            point = relocate(job.settings_model, trial.point, move)
            checkpoint = find_checkpoint(root, trial.checkpoint)
            index = variants.index({name: trial.point[name] for name in variants[0]})
            return {"number": trial.number, "job": index, "point": point, "checkpoint": checkpoint}

        values = relocate(job.settings_model, settings.plain(), move)
        config = {"settings": values | {"cpus": share.cpus, "gpus": share.gpus, "space": {}}}
        for each in jobs:
            each.settings = validate(job.settings_model, relocate(job.settings_model, each.settings.plain(), move))
        recorder = Recorder(study, share, show)
        try:
            tune.run(
                tune.with_parameters(TaskTrial, jobs=jobs),
                name=f"attempt-{secrets.token_hex(4)}",
                **_trials(study, config, describe),
                scheduler=SCHEDULERS[settings.scheduler](settings, share.concurrent),
                resources_per_trial=tune.PlacementGroupFactory(share.bundles),
                max_concurrent_trials=None if settings.scheduler == "pbt" else share.concurrent,
                reuse_actors=True,
                max_failures=_RESTARTS,
                raise_on_failed_trial=False,
                storage_path=root,
                checkpoint_config=tune.CheckpointConfig(
                    num_to_keep=None if settings.scheduler == "pbt" else 2, checkpoint_at_end=True
                ),
                trial_dirname_creator=lambda trial: f"trial-{trial.config['trial']['number']:03d}",
                callbacks=[recorder],
                verbose=0,
            )
        finally:
            recorder.close()


def _variants(settings: Settings) -> list[dict[str, Any]]:
    """Each combination of the files that the space names. They are read here, since a worker may not be able to."""
    names = [name for name in location_names(type(settings)) if name in settings.space]
    combinations = itertools.product(*(settings.space[name].examples for name in names))
    return [dict(zip(names, combination, strict=True)) for combination in combinations]


def _trials(study: Study, config: dict[str, Any], describe: Callable[[Trial], dict[str, Any]]) -> dict[str, Any]:
    if study.settings.scheduler == "pbt":  # it takes no searcher, and wants the whole population from the start
        return {"config": config | {"trial": tune.grid_search([*map(describe, iter(study.next_trial, None))])}}
    return {"config": config, "search_alg": StudySearcher(study, describe), "num_samples": -1}
