"""What is built in."""

from greenband.jobs.built_ins import CONTROLLERS, SCENARIOS
from greenband.runs.built_in import built_in_experiments


def catalog() -> dict[str, dict[str, str]]:
    """The built-in experiments, scenarios and controllers, each with a line about it."""
    return {"experiments": built_in_experiments(), "scenarios": dict(SCENARIOS), "controllers": dict(CONTROLLERS)}
