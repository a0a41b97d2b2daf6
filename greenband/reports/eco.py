"""The paper's table: the change in emissions against human driving."""

from collections.abc import Mapping, Sequence
from typing import Any

from greenband.counting import counted
from greenband.evaluation.eco_savings import Change, change, groups, totals_by_controller
from greenband.reports.exhibits import Table
from greenband.reports.tables import titled

_NOTE = (
    "Intervals are 95%, over scenarios. `worse` is the share of scenarios with more CO2. No controller can pass "
    "`bound`,\nwhich has every vehicle alone at its best steady speed."
)


def savings_table(rows: Sequence[Mapping[str, Any]], title: str = "Change") -> Table:
    """Changes are from `idm`, or else from the first controller."""
    totals = totals_by_controller(rows)
    first = "idm" if "idm" in totals else next(iter(totals))
    baseline = totals.pop(first)
    lines: list[list[Any]] = []
    for name, own in totals.items():
        for (adoption, kind), chosen in groups(own).items():
            found = change(own, baseline, chosen)
            shares = found.phemlight_co2, found.travel_time, found.throughput
            cells = [_with_interval(found), *(f"{share:+.1%}" for share in shares), f"{found.worse:.0%}"]
            nominal = totals.get("glosa", own)
            beyond = "" if nominal is own else _with_interval(change(own, nominal, chosen))
            lines.append([name, f"{adoption:.0%}", kind, *cells, f"{found.bound:+.0%}", beyond])
    header = ["controller", "adoption", "contexts", "CO2", "PHEMlight5", "travel time", "throughput", "worse", "bound"]
    return Table(title=f"{title} from {first}", header=[*header, "CO2 from glosa"], rows=lines, note=_NOTE)


def savings_text(rows: Sequence[Mapping[str, Any]], title: str = "Change") -> str:
    return titled(**savings_table(rows, title).model_dump(exclude={"kind"}))


def harms(rows: Sequence[Mapping[str, Any]]) -> str:
    collisions, red_runs = (sum(row[harm] for row in rows) for harm in ("collisions", "red_runs"))
    return f"{counted(collisions, 'collision')} and {counted(red_runs, 'red light')} run"


def _with_interval(found: Change) -> str:
    return f"{found.co2:+.1%}" + (
        " [{:+.1f}, {:+.1f}]".format(*(100 * end for end in found.interval)) if found.interval else ""
    )
