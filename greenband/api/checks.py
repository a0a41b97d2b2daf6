"""Checks on a run that need no Ray, so that a mistake costs no time and leaves no folder behind."""

import socket
from typing import Any
from urllib.parse import urlsplit

from greenband.errors import UserError
from greenband.jobs.table import job_class
from greenband.plugins import load_reference
from greenband.runs.settings import Settings, TrainingSettings, available_cpus, user_references
from greenband.runs.study import trial_count
from greenband.runs.validation import validate


def checked_settings(job_name: str, values: dict[str, Any], address: str | None) -> Settings:
    settings = validate(job_class(job_name).settings_model, values)
    trial_count(settings)
    if address is None and settings.cpus > available_cpus():
        raise UserError(f"cpus={settings.cpus}, but this process may use only {available_cpus()}")
    if (address is None or "cpus" in values) and settings.cpus <= settings.runners:
        needed = settings.runners + 1
        raise UserError(f"runners={settings.runners} needs cpus={needed}: one for each, and one for the learner")
    for reference in user_references(settings):
        load_reference(reference)
    return settings


def refuse_idle_runners(settings: Settings) -> None:
    if (settings.runners or "runners" in settings.space) and not isinstance(settings, TrainingSettings):
        raise UserError("runners sample for RLlib, which this search does not use; cpus and chains make it wider")


def knock(address: str | None) -> None:
    """Ray would try a wrong address for minutes."""
    if address is None or address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise UserError(f"the address is 'auto' or the head node's HOST:PORT, not '{address}'") from None
    except OSError as error:
        raise UserError(f"no Ray cluster answers at {address}: {error.strerror or error}") from None
