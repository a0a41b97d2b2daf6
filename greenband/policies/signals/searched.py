"""The rule that a search writes as a policy file. It needs no torch."""

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.features import STAGE_FEATURES
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.signals.rules import StageRule, stage_weights


def tuned_rule(policy: PolicyFile, env: SignalEnv) -> StageRule:
    """Its file names each weight, so it keeps working when features are added."""
    if missing := policy.weights.keys() - set(STAGE_FEATURES):
        raise UserError(f"this rule weighs a feature that this release does not have: {min(missing)}")
    return StageRule(stage_weights({}, **{name: weight.item() for name, weight in policy.weights.items()}))
