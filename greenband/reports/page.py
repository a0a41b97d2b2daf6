"""The report: one HTML page that holds its own styles, scripts and data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from greenband.reports import plotting, words
from greenband.reports.answer import answer
from greenband.reports.case import Case
from greenband.reports.exhibits import Streets
from greenband.reports.merging import merge_alike
from greenband.runs.yaml_text import to_yaml

_FILM_BYTES = 6_000_000  # for all the films on a page
_MOST_DOTS = 60  # seeds shown on a controller's line of the table


def render_page(runs: Sequence[Path]) -> str:
    names = [run.resolve().name for run in runs]
    each_run = [
        Case.read(run, name if names.count(name) == 1 else str(run)) for run, name in zip(runs, names, strict=True)
    ]
    cases = merge_alike(each_run)
    templates = Environment(
        loader=PackageLoader("greenband.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"words": words, "plotting": plotting, "answer": answer, "to_yaml": to_yaml, "spread": _spread}
    streets = [_streets(case, _FILM_BYTES // len(cases)) for case in cases]
    return templates.get_template("page.html").render(runs=each_run, cases=list(zip(cases, streets, strict=True)))


def _spread(case: Case, controller: str) -> tuple[float, float, list[float]]:
    """A controller's mean; and that mean and its seeds' values as percentages of the table's highest."""
    values = case.values(controller).ravel()
    top = max(abs(row[case.findings.metric] or 0) for row in case.rows) or 1
    shares = 100 * np.nan_to_num(values).clip(0) / top
    return float(values.mean()), float(shares.mean()), shares[:_MOST_DOTS].round(1).tolist() if len(values) > 1 else []


def _streets(case: Case, film_bytes: int) -> dict[str, Any] | None:
    """The data for the page's scripts. The baseline's film and the subject's come first in the budget."""
    streets = next((each for each in case.findings.exhibits if isinstance(each, Streets) and each.controllers), None)
    if not streets:
        return None
    names = list(streets.controllers)
    wanted = (case.standings[0].controller, case.members(case.subject.controller)[0])
    pair = [name if name in names else names[0] for name in wanted]
    controllers = {}
    for name in dict.fromkeys([*pair, *names]):
        recorded = streets.controllers[name]
        film_bytes -= sum(len(str(part)) for part in (recorded["film"] or {}).values())
        controllers[name] = recorded | {
            "name": words.called(name),
            "film": recorded["film"] if film_bytes > 0 else None,
        }
    return {
        "layout": streets.layout,
        "controllers": [controllers[name] for name in names],
        "pair": [names.index(name) for name in pair],
    }
