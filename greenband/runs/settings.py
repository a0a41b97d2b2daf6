"""The settings that every job has. A job adds its own by subclassing."""

import copy
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from greenband.errors import UserError
from greenband.plugins import is_reference
from greenband.runs.space import Dimension

MAX_SEEDS = 5000
LOCATION = "location"  # marks a setting that may name files: they are made absolute, and sent to a cluster's workers


def _split_at_commas(given: Any) -> Any:
    if given is None or isinstance(given, list | tuple):
        return given
    return [part.strip() for part in str(given).split(",") if part.strip()]


COMMAS = BeforeValidator(_split_at_commas)  # lets a list be typed as a,b,c


def default_for(model: type[BaseModel], name: str, default: Any) -> Any:
    """For a subclass: one of a model's settings, with its limits and description, and another default."""
    field = copy.copy(model.model_fields[name])
    field.default = default
    return field


def available_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class StudySettings(BaseModel):
    """Which trials a run has, and where they run. A search space cannot vary these."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    seeds: int = Field(10, ge=1, le=MAX_SEEDS, description="results come from seeds 0..N-1")
    cpus: int = Field(default_factory=available_cpus, ge=1, description="cores for the whole command")
    gpus: int | None = Field(None, ge=0, description="GPUs for the whole command; by default a cluster's, to learn")
    max_concurrent: int | None = Field(None, ge=1, description="trials at a time; by default as many as fit")
    wait_s: float | None = Field(None, gt=0, description="how long to wait for a cluster to grow or come free")
    storage: str | None = Field(None, description="a shared folder or cloud URI for checkpoints")
    checkpoint_s: float = Field(30, ge=0, description="the most work that an interruption may lose")
    space: dict[str, Dimension] = Field({}, description="the settings that `tune` varies")
    searcher: Literal["random", "optuna", "annealing", "evolution"] = Field("random", description="picks from `space`")
    samples: int | None = Field(None, ge=1, description="points to draw from the ranges; 10 by default")
    points_per_round: int = Field(4, ge=1, description="points that a searcher tries before it learns from them")
    scheduler: Literal["none", "asha", "pbt"] = Field("none", description="stops or replaces trials that lag")
    repeats: int = Field(1, ge=1, description="a seed sweep: independent runs of each point")
    chains: int = Field(1, ge=1, description="trials that make up one run; the best one counts")
    finalists: int = Field(3, ge=1, description="the best points, which are compared again on fresh seeds")
    confirmation_seeds: int = Field(4, ge=1, le=MAX_SEEDS, description="how many such seeds")

    @field_validator("storage")
    @classmethod
    def _holds_no_secret(cls, storage: str | None) -> str | None:
        if storage and urlsplit(storage).password:  # a ValueError would be told with the value
            raise UserError("storage is written to the run folder and its report, so put its keys in the environment")
        return storage


class Settings(StudySettings):
    scenario: Annotated[str, LOCATION] = Field(description="a built-in name or a path")
    seed: int = Field(0, ge=0, le=10**9, description="of the learning or search")
    runners: int = Field(0, ge=0, description="remote RLlib runners for each trial, with one core each")

    def plain(self) -> dict[str, Any]:
        """These settings as plain data. A default number of cores is left for the next machine to decide."""
        values = self.model_dump(mode="json", exclude={"cpus"} - self.model_fields_set)
        return values | {
            "space": {name: axis.model_dump(mode="json", exclude_none=True) for name, axis in self.space.items()}
        }


class TrainingSettings(Settings):
    """The settings of a job that learns with RLlib."""

    algorithm: str = Field(description="module:function that takes the job and returns an AlgorithmConfig")
    steps: int | None = Field(None, ge=0, description="environment steps to learn from; the job may choose")
    budget_s: float | None = Field(None, gt=0, description="learn for this many CPU seconds, however many steps fit")
    validations: int = Field(4, ge=1, description="policies, evenly spaced, of which the best is kept")
    validate_initial: bool = Field(True, description="the initial weights are one more of those policies")
    validation_seeds: int = Field(4, ge=1, le=MAX_SEEDS, description="on how many seeds they are compared")


def location_names(model: type[Settings]) -> list[str]:
    return [name for name, field in model.model_fields.items() if LOCATION in field.metadata]


def file_choices(settings: Settings) -> list[dict[str, Any]]:
    """Each combination of the scenarios and other files in the space; a single empty one where there are none."""
    names = [name for name in location_names(type(settings)) if name in settings.space]
    combinations = itertools.product(*(settings.space[name].examples for name in names))
    return [dict(zip(names, combination, strict=True)) for combination in combinations]


def relocate(model: type[Settings], values: dict[str, Any], move: Callable[[str], str]) -> dict[str, Any]:
    """Apply `move` to the values that may name files, those in a search space included."""

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [moved(item) for item in value]
        return move(os.fspath(value)) if isinstance(value, str | os.PathLike) else value

    result = dict(values)
    for name in values.keys() & location_names(model):
        is_list = COMMAS in model.model_fields[name].metadata and isinstance(values[name], str)
        result[name] = moved(_split_at_commas(values[name]) if is_list else values[name])
    if isinstance(values.get("space"), dict):
        result["space"] = relocate(model, values["space"], move)
    return result


def given_texts(settings: Settings, names: Iterable[str]) -> Iterator[str]:
    """Every piece of text in these settings, and in the values that the space gives them."""
    values = settings.plain()
    pending = [source.get(name) for name in names for source in (values, values["space"])]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)


def user_references(settings: Settings) -> list[str]:
    """The `module:Name` values that are not our own. Ids, which may hold a colon too, come in lists."""
    model = type(settings)
    names = [name for name in model.model_fields if model.model_fields[name].annotation in (str, str | None)]
    texts = given_texts(settings, set(names) - {"storage", "scenario"})
    return [text for text in texts if is_reference(text) and not text.startswith("greenband.")]
