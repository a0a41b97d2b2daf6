"""Every kind of job. An experiment names one with `job:`."""

from typing import Any

from greenband.errors import UserError
from greenband.jobs.job import Job
from greenband.plugins import is_reference, load_reference
from greenband.runs.validation import unknown

# `evaluate` takes the first that recognises the scenario.
JOBS = {
    "eco": "greenband.jobs.eco:EcoJob",
    "eco-study": "greenband.jobs.eco_study:EcoStudyJob",
    "glosa": "greenband.jobs.eco:GlosaJob",
    "signals": "greenband.jobs.signals:SignalsJob",
    "dqn": "greenband.jobs.dqn:DQNJob",
    "linear": "greenband.jobs.linear:LinearJob",
    "methods": "greenband.jobs.methods:MethodsJob",
    "timing-plan": "greenband.jobs.timing_plan:TimingPlanJob",
    "rule": "greenband.jobs.searched_controllers:RuleJob",
    "local-mdp": "greenband.jobs.searched_controllers:LocalMdpJob",
    "transit": "greenband.jobs.transit:TransitJob",
    "transit-policy": "greenband.jobs.transit_policy:TransitPolicyJob",
}


def job_class(name: str) -> type[Job[Any]]:
    if name not in JOBS and not is_reference(name):
        raise UserError(unknown("job", name, JOBS))
    return load_reference(JOBS.get(name, name))
