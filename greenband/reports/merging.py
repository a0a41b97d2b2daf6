"""Runs that met the same conditions become one comparison."""

from collections.abc import Sequence
from typing import Any

from greenband.reports.case import Case, Row
from greenband.reports.exhibits import Chart, Exhibit, Streets
from greenband.reports.words import the


def merge_alike(cases: Sequence[Case]) -> list[Case]:
    groups: dict[Any, list[Case]] = {}
    for case in cases:
        groups.setdefault(_conditions(case), []).append(case)
    return [_merge(group) if len(group) > 1 else group[0] for group in groups.values()]


def _conditions(case: Case) -> Any:
    """Files can change under one name, so a shared baseline must also have scored the same."""
    if not case.rows:
        return id(case)
    findings, settings, first = case.findings, case.sources[0].settings, case.rows[0]
    baseline = None if first["controller"] == findings.subject else (first["controller"], first[findings.metric])
    return findings.metric, findings.caption, settings.get("scenario"), baseline


def _merge(cases: Sequence[Case]) -> Case:
    seeds = set.intersection(*(set(case.seeds) for case in cases))
    results: dict[str, list[Row]] = {}
    pools: dict[str, list[str]] = {}
    curves: dict[str, Chart] = {}
    exhibits: list[Exhibit] = []
    products: dict[str, str] = {}
    streets: Streets | None = None
    for case in cases:
        labels = _add_results(results, case, seeds)
        pools |= {f"{case.name}: {pool}": [labels[each] for each in own] for pool, own in case.findings.pools.items()}
        if subject := case.findings.subject:
            products[labels.get(subject, f"{case.name}: {subject}")] = f"{the(subject)} of this run"
        for chart in case.curves:
            shared = curves.setdefault(chart.title, chart.model_copy(update={"series": []}))
            shared.series.append(chart.series[0].model_copy(update={"name": case.name}))
        for exhibit in case.findings.exhibits:
            if isinstance(exhibit, Streets):
                streets = streets or Streets(layout=exhibit.layout, controllers={})
                streets.controllers |= {labels[name]: each for name, each in exhibit.controllers.items()}
            else:
                exhibits.append(exhibit.model_copy(update={"title": f"{case.name}: {exhibit.title}"}))
    findings = cases[0].findings.model_copy(
        update={
            "subject": None,
            "pools": pools,
            "about": {name: line for case in cases for name, line in case.findings.about.items()} | products,
            "notes": [],
            "exhibits": [streets, *exhibits] if streets else exhibits,
        }
    )
    rows = [row | {"controller": label} for label, own in results.items() for row in own]
    merged = Case(findings, rows, list(curves.values()), [case.sources[0] for case in cases])
    if made := [standing for standing in merged.standings[1:] if standing.controller in products]:
        findings.subject = merged.best(made).controller
    return merged


def _add_results(results: dict[str, list[Row]], case: Case, seeds: set[int]) -> dict[str, str]:
    """Return each controller's label. A run's product takes the run's name, and a repeated result stands once."""
    metric, subject = case.findings.metric, case.findings.subject
    by_name: dict[str, list[Row]] = {}
    for row in case.rows:
        if row["seed"] in seeds:
            by_name.setdefault(row["controller"], []).append(row)
    labels = {}
    for name, rows in by_name.items():
        differs = [row[metric] for row in results.get(name, rows)] != [row[metric] for row in rows]
        repeat = subject is not None and name in case.members(subject)
        labels[name] = case.name if name == subject else f"{case.name}: {name}" if differs or repeat else name
        results.setdefault(labels[name], rows)
    return labels
