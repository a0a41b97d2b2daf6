"""An experiment's settings, for `list`."""

from greenband.api.resolving import job_name, merged_values
from greenband.jobs.table import job_class
from greenband.runs.experiment import read_experiment


def describe(experiment: str) -> dict[str, dict[str, str]]:
    """An experiment's settings as `key=value`, each with a line about it; by verb, where the verbs differ."""
    sections = {}
    for verb in ("train", "tune"):
        layers = read_experiment(experiment, verb)
        name = job_name(layers)
        values = merged_values(name, layers)
        lines = {}
        for key, field in job_class(name).settings_model.model_fields.items():
            value = values.get(key, "" if field.is_required() else field.get_default(call_default_factory=True))
            lines[f"{key}={'' if value in (None, (), {}) else value}"] = field.description or ""
        sections[f"{verb} {experiment}"] = dict(sorted(lines.items()))
    first, second = sections.values()
    return {experiment: first} if first == second else sections
