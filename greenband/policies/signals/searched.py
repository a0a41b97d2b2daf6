"""The controllers that searches write as policy files. None of them needs torch."""

from collections.abc import Callable

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.features import STAGE_FEATURES
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.signals.local_mdp import LocalPolicy
from greenband.policies.signals.rules import Controller, StageRule, stage_weights


def tuned_rule(policy: PolicyFile, env: SignalEnv) -> StageRule:
    """Its file names each weight, so it keeps working when features are added."""
    if missing := policy.weights.keys() - set(STAGE_FEATURES):
        raise UserError(f"this rule weighs a feature that this release does not have: {min(missing)}")
    return StageRule(stage_weights({}, **{name: weight.item() for name, weight in policy.weights.items()}))


# By the `kind` in a policy file's description.
SEARCHED: dict[str, Callable[[PolicyFile, SignalEnv], Controller]] = {"rule": tuned_rule, "local-mdp": LocalPolicy}
