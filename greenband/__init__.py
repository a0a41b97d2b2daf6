"""Greenband: train and tune multi-agent traffic controllers, and prove them in SUMO."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from greenband.errors import UserError

if TYPE_CHECKING:
    from greenband.api.catalog import catalog
    from greenband.api.evaluation import evaluate
    from greenband.api.exporting import export
    from greenband.api.listing import describe
    from greenband.api.loading import load
    from greenband.api.reporting import report
    from greenband.api.result import Result
    from greenband.api.running import resume, train, tune
    from greenband.api.serving import serve

__all__ = [
    "Result",
    "UserError",
    "catalog",
    "describe",
    "evaluate",
    "export",
    "load",
    "report",
    "resume",
    "serve",
    "train",
    "tune",
]

# Imported on first use, so that `import greenband` costs nothing.
_HOMES = {
    "Result": "result",
    "catalog": "catalog",
    "describe": "listing",
    "evaluate": "evaluation",
    "export": "exporting",
    "load": "loading",
    "report": "reporting",
    "resume": "running",
    "serve": "serving",
    "train": "running",
    "tune": "running",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'greenband' has no attribute '{name}'")
    return getattr(import_module(f"greenband.api.{_HOMES[name]}"), name)
