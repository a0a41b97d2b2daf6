"""From an experiment and the user's settings to checked settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from greenband.errors import UserError
from greenband.jobs.job import Job
from greenband.jobs.table import job_class
from greenband.runs.experiment import Layer, overlay
from greenband.runs.settings import relocate


def job_name(layers: Sequence[Layer]) -> str:
    names = [str(layer.values["job"]) for layer in layers if "job" in layer.values]
    if not names:
        raise UserError("an experiment starts from another, as in 'extends: signals', or names its 'job'")
    return names[-1]


def merged_values(name: str, layers: Sequence[Layer]) -> dict[str, Any]:
    """Lay the layers over each other, with every path made absolute so that `resume` works from any folder."""
    values: dict[str, Any] = {}
    for layer in layers:
        values = overlay(values, _located(job_class(name), layer))
    values.pop("job", None)
    return values


def _located(kind: type[Job[Any]], layer: Layer) -> dict[str, Any]:
    values = relocate(kind.settings_model, layer.values, partial(_absolute, layer.folder, kind))
    if isinstance(storage := values.get("storage"), str | Path) and "://" not in str(storage):
        values["storage"] = str((layer.folder / Path(storage).expanduser()).resolve())
    return values


def _absolute(folder: Path, kind: type[Job[Any]], location: str) -> str:
    """Look beside the experiment, then in the current folder. What is in neither stays for the job to report."""
    if location in {*kind.scenarios, *kind.controllers}:  # the user's scenario of that name comes first; a run does not
        own = str((folder / location).resolve())
        return own if kind.recognises(own) else location
    for path in (start / Path(location).expanduser() for start in (folder, Path())):
        if location and path.exists():
            return str(path.parent.resolve() / path.name)
    return location
