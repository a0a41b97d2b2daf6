"""From a policy file to a controller. Only the kinds that need torch import it, in the process that runs them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import OBSERVATIONS, SignalSettings
from greenband.errors import UserError
from greenband.plugins import load_reference
from greenband.policies.file import PolicyFile, load_policy
from greenband.policies.signals.rules import Controller
from greenband.scenarios.scenario import Scenario


class _Kind(NamedTuple):
    controller: str  # built from the policy file and the environment
    keeps_conditions: bool = False  # its history and its counts mean something else at another interval or range


_KINDS = {
    "None": _Kind("greenband.policies.signals.trained:TrainedPolicy"),
    "rule": _Kind("greenband.policies.signals.searched:tuned_rule"),
    "local-mdp": _Kind("greenband.policies.signals.local_mdp:LocalPolicy"),
    "q": _Kind("greenband.policies.signals.q.controller:QPolicy", keeps_conditions=True),
}


def load_controller(
    path: Path, settings: SignalSettings, scenario: Scenario | None = None
) -> tuple[Callable[[SignalEnv], Controller], SignalSettings]:
    """A maker of the controller in a policy file or run folder, and the settings for the environment that it runs in.

    A file never makes us import anything: `settings` must name the same classes of the user's own. Given the
    scenario, a policy for other lights is refused now rather than by the maker.
    """
    policy = load_policy(path, "signals")
    description = policy.description
    if not (kind := _KINDS.get(str(description.get("kind")))):
        raise UserError(f"{path} holds a kind of policy that this release lacks; upgrade to read it")
    known = {"model": [settings.model], "observation": [settings.observation, *OBSERVATIONS]}
    if needed := [f"{key}={name}" for key in known if (name := description.get(key)) and name not in known[key]]:
        raise UserError(f"{path} was trained with {' '.join(needed)}; if you trust that code, give the same settings")
    lights = description.get("lights")
    if (
        scenario
        and isinstance(lights, dict)
        and [*lights] != [each.id for each in scenario.select_lights(settings.signals)]
    ):
        raise UserError(f"{path} was made for other lights than those of {scenario.name}, and fits only those")
    changes: dict[str, Any] = {"observation": description.get("observation")}
    if kind.keeps_conditions:
        try:
            trained = SignalSettings.model_validate({key: description[key] for key in ("decision_s", "detection_m")})
        except (KeyError, ValueError):
            raise UserError(f"{path} is damaged: it does not say how it was trained") from None
        changes["decision_s"] = max(settings.decision_s, trained.decision_s)
        changes["detection_m"] = min(settings.detection_m, trained.detection_m)
    return partial(_make, kind, policy), settings.model_copy(update=changes)


def _make(kind: _Kind, policy: PolicyFile, env: SignalEnv) -> Controller:
    return load_reference(kind.controller)(policy, env)
