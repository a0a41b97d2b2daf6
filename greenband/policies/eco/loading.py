"""Drivers from names and files. Only a trained one brings in torch."""

import reprlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.envs.eco.env import Driver
from greenband.errors import UserError
from greenband.guard import Guard
from greenband.plugins import is_reference, load_reference
from greenband.policies.eco.glosa import Glosa, NoAdvice
from greenband.policies.file import load_policy

JOB = "eco"
NOMINALS: dict[str, Driver] = {"glosa": Glosa(), "none": NoAdvice()}


class _UsersDriver:
    """The user's own class, whose answers are checked."""

    def __init__(self, reference: str) -> None:
        if not hasattr(load_reference(reference), "act"):
            raise UserError(f"{reference} is not a controller: it has no method act(states)")
        self._reference, self._guard = reference, Guard(reference)

    def act(self, states: NDArray[np.float32]) -> NDArray[Any]:
        count, wanted = len(states), np.asarray(answer := self._guard.call("act", states))
        if wanted.dtype.kind not in "iuf" or wanted.shape not in ((), (count,), (count, 1)):
            given = f"the shape {wanted.shape}" if wanted.dtype.kind in "iuf" else reprlib.repr(answer)
            raise UserError(f"{self._reference}: act must give a number for each row, ({count},), not {given}")
        if np.isnan(wanted).any():  # the safety limit would brake for it, and the table look merely bad
            raise UserError(f"{self._reference}: act must give a number for each row, not nan")
        return np.broadcast_to(wanted.ravel(), count)


def load_driver(source: str | Path, trusted: str | None = None) -> Driver:
    """Take a name in `NOMINALS`, `module:Class`, a run folder or a policy file.

    A file never makes us import anything: where its nominal policy is the user's own class, `trusted` must name it.
    """
    if source in NOMINALS:
        return NOMINALS[str(source)]
    if is_reference(source) and not Path(source).exists():
        return _UsersDriver(str(source))
    policy = load_policy(Path(source).expanduser(), JOB)
    name = policy.description.get("nominal")
    if name == "glosa":
        try:
            nominal: Driver = Glosa(*(float(policy.description["glosa"][field]) for field in Glosa._fields))
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{source} is damaged: it lacks the parameters of glosa") from error
    elif name == "none" or (is_reference(name) and name == trusted):
        nominal = load_driver(str(name))
    else:
        raise UserError(f"{source} was trained with nominal={name}; if you trust that code, give the same setting")
    if not policy.weights:
        return nominal
    from greenband.policies.eco.trained import ResidualDriver

    return ResidualDriver(policy, nominal)


def describe_nominal(source: str, nominal: Driver) -> dict[str, Any]:
    """What a policy file says of it. Glosa's parameters are kept, so that new defaults change no old policy."""
    if isinstance(nominal, Glosa):
        return {"nominal": "glosa", "glosa": nominal._asdict()}
    if source in NOMINALS or is_reference(source):
        return {"nominal": source}
    raise UserError(f"nominal={source} is a trained policy; use glosa, none, a run of `tune glosa` or module:Class")
