"""Drivers from names and files. Only a trained one brings in torch."""

from pathlib import Path
from typing import Any

from greenband.envs.eco.env import Driver
from greenband.errors import UserError
from greenband.plugins import is_reference, load_reference
from greenband.policies.eco.glosa import Glosa, NoAdvice
from greenband.policies.file import load_policy

JOB = "eco"
NOMINALS: dict[str, Driver] = {"glosa": Glosa(), "none": NoAdvice()}


def load_driver(source: str | Path, trusted: str | None = None) -> Driver:
    """Take a name in `NOMINALS`, `module:Class`, a run folder or a policy file.

    A file never makes us import anything: where its nominal policy is the user's own class, `trusted` must name it.
    """
    if source in NOMINALS:
        return NOMINALS[str(source)]
    if is_reference(source) and not Path(source).exists():
        if not hasattr(kind := load_reference(str(source)), "act"):
            raise UserError(f"{source} is not a controller: it has no method act(states)")
        return kind()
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
