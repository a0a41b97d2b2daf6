"""Experiments: YAML files of settings, built in or the user's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenband.errors import UserError
from greenband.runs.built_in import FOLDER, built_in_experiments
from greenband.runs.validation import unknown
from greenband.runs.yaml_text import read_mapping

_VERBS = ("train", "tune")


@dataclass(frozen=True)
class Layer:
    """Settings from one source. Later layers win."""

    values: dict[str, Any]
    folder: Path  # relative paths start here


def read_experiment(name: str, verb: str, folder: Path = Path(), within: tuple[Path, ...] = ()) -> list[Layer]:
    """The layers of an experiment: those of the one that it extends, its own, and its section for this verb."""
    file = _find(name, folder)
    if file in within:
        raise UserError(f"{file} extends itself")
    values = read_mapping(file)
    sections = {each: values.pop(each, None) or {} for each in _VERBS}
    if not isinstance(sections[verb], dict):
        raise UserError(f"{file}: '{verb}' should hold settings, one 'key: value' on each indented line")
    parent = values.pop("extends", None)
    inherited = read_experiment(str(parent), verb, file.parent, (*within, file)) if parent else []
    return [*inherited, Layer(values, file.parent), Layer(sections[verb], file.parent)]


def typed_layer(values: Mapping[str, Any]) -> Layer:
    """The settings given to a command or function, where `space.KEY` stands for one entry of the space."""
    plain = {key: value for key, value in values.items() if not key.startswith("space.")}
    entries = {key.removeprefix("space."): value for key, value in values.items() if key.startswith("space.")}
    return Layer(overlay(plain, {"space": entries} if entries else {}), Path())


def overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Lay settings over others. Spaces add up, and a setting that is given a value leaves the space below."""
    merged = {**below, **above}
    old, new = below.get("space"), above.get("space", {})
    if isinstance(old, dict) and isinstance(new, dict):
        merged["space"] = {name: axis for name, axis in old.items() if name not in above} | new
    return merged


def _find(name: str, folder: Path) -> Path:
    if name in built_in_experiments():
        return FOLDER / f"{name}.yaml"
    file = folder / Path(name).expanduser()
    if file.is_file():
        return file.resolve()
    if file.suffix or len(Path(name).parts) > 1:
        raise UserError(f"no such experiment file: {file}")
    raise UserError(unknown("experiment", name, built_in_experiments()))
