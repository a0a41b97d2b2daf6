"""Checking settings, with one clear line for a mistake."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from greenband.errors import UserError
from greenband.runs.settings import Settings, StudySettings

S = TypeVar("S", bound=Settings)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"
    return f"unknown {kind} '{name}'; {hint}"


def validate(model: type[S], values: Mapping[str, Any]) -> S:
    """Build settings, and check that each value in their search space would do too."""
    settings = _build(model, values)
    for name, dimension in settings.space.items():
        if name in StudySettings.model_fields:
            raise UserError(f"space.{name}: this setting belongs to the whole study, so trials cannot vary it")
        for example in dimension.examples:
            _build(model, {**values, name: example})
        if model.model_fields[name].annotation in (int, int | None) and (dimension.uniform or dimension.loguniform):
            raise UserError(f"space.{name}: this setting is a whole number, so use randint, choice or grid")
    return settings


def _build(model: type[S], values: Mapping[str, Any]) -> S:
    for name in values:
        if name not in model.model_fields:
            raise UserError(unknown("setting", str(name), model.model_fields))
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        reason = first["msg"].removeprefix("Value error, ")
        reason = reason[0].lower() + reason[1:]
        if first["type"] == "missing":
            raise UserError(f"the setting {name} is required") from None
        raise UserError(f"{name}={first['input']}: {reason}" if name else reason) from None
