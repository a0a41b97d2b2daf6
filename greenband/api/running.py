"""The verbs `train`, `tune` and `resume`."""

import os
import shlex
from functools import cache, partial
from pathlib import Path
from typing import Any

from greenband.api.checks import checked_settings, knock, refuse_idle_runners
from greenband.api.conclusion import conclude
from greenband.api.delivery import keep_scenario
from greenband.api.evaluation import Location
from greenband.api.resolving import job_name, merged_values
from greenband.api.result import Result
from greenband.errors import UserError
from greenband.jobs.job import Job
from greenband.jobs.table import job_class
from greenband.runs.experiment import read_experiment, typed_layer
from greenband.runs.folder import RunFolder, fresh_path, require_unused
from greenband.runs.settings import Settings, available_cpus, file_choices
from greenband.runs.study import Study

_PLACEMENT = ("cpus", "gpus", "max_concurrent", "wait_s", "storage")  # these may change when a run is resumed


def train(
    experiment: Location, /, *, out: Location | None = None, address: str | None = None, **settings: Any
) -> Result:
    """Learn a controller, keep the one that does best on validation seeds, and score it beside the baselines.

    `experiment` is a built-in name or a YAML file, whose search space is ignored; keywords override its settings.
    Everything goes to the folder `out`, by default a new one under `runs/`. Ray is started and stopped here, unless
    `address` names a cluster or the caller has connected to one.
    """
    if any(key.partition(".")[0] == "space" for key in settings):
        raise UserError("`train` runs one point; `tune` searches a space")
    return _start("train", os.fspath(experiment), {**settings, "space": None}, out, address)


def tune(
    experiment: Location, /, *, out: Location | None = None, address: str | None = None, **settings: Any
) -> Result:
    """Run an experiment's search, its search space or its seed sweep, and confirm the winner on fresh seeds.

    The arguments are those of `train`. The winner's files become the run's, and its settings `experiment.yaml`.
    """
    return _start("tune", os.fspath(experiment), settings, out, address)


def resume(run: Location, /, *, address: str | None = None, **settings: Any) -> Result:
    """Finish an interrupted run from its last checkpoints, and try its failed trials again.

    Keywords may change where it runs: `cpus`, `gpus`, `max_concurrent`, `wait_s` and `storage`.
    """
    folder = RunFolder(Path(run).expanduser().resolve())
    if "product" not in folder.facts:
        raise UserError(f"{run} holds an evaluation, which has nothing to resume")
    if fixed := [key for key in settings if key not in _PLACEMENT]:
        raise UserError(f"{fixed[0]} cannot change within a run; `resume` takes {', '.join(_PLACEMENT)}")
    knock(address)
    with folder.locked():
        saved = folder.settings()
        name = saved.pop("job")
        checked = checked_settings(name, saved | merged_values(name, [typed_layer(settings)]), address)
        if settings:
            folder.change_settings(name, checked)
        return _finish(folder, name, _local_job(name, checked), checked, address)


def _start(verb: str, experiment: str, given: dict[str, Any], out: Location | None, address: str | None) -> Result:
    layers = [*read_experiment(experiment, verb), typed_layer(given)]
    name = job_name(layers)
    values = merged_values(name, layers)
    values["space"] = values.get("space") or {}
    settings = checked_settings(name, values, address)
    refuse_idle_runners(settings)
    path = fresh_path(experiment, settings.scenario) if out is None else Path(out).expanduser()
    require_unused(path)
    knock(address)
    choices = file_choices(settings)
    jobs = [_local_job(name, checked_settings(name, values | choice, address)) for choice in choices]
    say_once = cache(partial(print, flush=True))
    decided = [job.prepare(say_once) for job in jobs]
    settings = checked_settings(name, values | choices[0] | decided[0], address)
    facts = {"verb": verb, "experiment": experiment, "product": jobs[0].product}
    folder = RunFolder.create(path, name, settings, **facts, decided=_where_they_differ(decided))
    with folder.locked():
        return _finish(folder, name, jobs[0].with_settings(_local_settings(settings)), settings, address)


def _where_they_differ(decided: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One scenario of a space may need another engine, or more steps, than the next."""
    names = [name for name, value in decided[0].items() if any(each.get(name) != value for each in decided)]
    return [{name: each.get(name) for name in names} for each in decided]


def _local_settings(settings: Settings) -> Settings:
    """A bound that is meant for a cluster must not oversubscribe the machine that scores the results."""
    return settings.model_copy(update={"cpus": min(settings.cpus, available_cpus())})


def _local_job(name: str, settings: Settings) -> Job[Any]:
    return job_class(name)(_local_settings(settings))


def _finish(folder: RunFolder, name: str, job: Job[Any], settings: Settings, address: str | None) -> Result:
    try:
        study = Study(settings, folder.path, folder.facts.get("decided", ()))
        if study.remaining:
            from greenband.platform.tuner import run_trials  # every check above comes before Ray's slow import

            run_trials(job, name, study, folder, address)
        result = conclude(job, name, study, folder)
        keep_scenario(job, folder.path)
        return result
    except KeyboardInterrupt:
        command = shlex.join(["greenband", "resume", str(folder.path), *(["--address", address] if address else [])])
        raise KeyboardInterrupt(f"to go on from the last checkpoint: {command}") from None
