"""From an experiment and the user's settings to checked settings."""

from collections.abc import Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

from greenband.errors import UserError
from greenband.jobs.table import job_class
from greenband.runs.experiment import Layer, overlay
from greenband.runs.settings import Settings, relocate


def job_name(layers: Sequence[Layer]) -> str:
    names = [str(layer.values["job"]) for layer in layers if "job" in layer.values]
    if not names:
        raise UserError("an experiment starts from another, as in 'extends: signals', or names its 'job'")
    return names[-1]


def merged_values(name: str, layers: Sequence[Layer]) -> dict[str, Any]:
    """Lay the layers over each other, with every path made absolute so that `resume` works from any folder."""
    model = job_class(name).settings_model
    located = [_located(model, layer) for layer in layers]
    return {key: value for key, value in reduce(overlay, located, {}).items() if key != "job"}


def _located(model: type[Settings], layer: Layer) -> dict[str, Any]:
    values = relocate(model, layer.values, partial(_absolute, layer.folder))
    if isinstance(storage := values.get("storage"), str | Path) and "://" not in str(storage):
        values["storage"] = str((layer.folder / Path(storage).expanduser()).resolve())
    return values


def _absolute(folder: Path, location: str) -> str:
    """Anything that is not there stays as it is: a built-in name, or a mistake for the job to report."""
    path = folder / Path(location).expanduser()
    return str(path.parent.resolve() / path.name) if location and path.exists() else location
