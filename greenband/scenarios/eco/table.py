"""A table of real approaches, one to a row."""

import re
import zlib
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.tables import Row, read_table

MOST_ROWS = 100_000
_PEAK_HOUR_SHARE = 0.084  # of a day's traffic
_CYCLE_S = 90  # where the table gives none
_MOST_LOAD = 2.0
_COLUMNS = {
    "num_lane": ("num(berof)?lanes?", "lanes"),
    "lane_length": ("(lane)?length(m|ft|feet|km)?",),
    "speed_limit": ("(speed)?limit(mps|ms|mph|kmh|kph)?",),
    "signal_time_ratio": ("signaltimeratio", "greenshare"),
    "aadt": ("(raw)?aadt(perlane)?",),
    "inflow": ("inflow(vph)?",),
    "slope": ("(slope|grade|gradient)(pct|percent|deg|degrees)?",),
    "cycle": ("cycle(length|time)?(s|secs?|seconds|min|minutes)?",),
    "intersection": ("intersection(id)?",),
    "arm": ("lane", "approach", "name"),
}
_REQUIRED = ("num_lane", "lane_length", "speed_limit", "signal_time_ratio")
_UNITS = {
    "lane_length": "metres",
    "speed_limit": "metres a second",
    "signal_time_ratio": "shares of 1",
    "slope": "rise over run",
    "cycle": "seconds",
}
_OTHER_UNIT = re.compile(
    r"%|°|(?<![a-z])(ft|feet|km|mi|miles|mph|kmh|kph|pct|percent|deg|degrees|min|minutes)(?![a-z])"
)


def read_approaches(file: Path) -> tuple[list[Approach], list[str]]:
    """The rows that can be simulated, and a line with the reason for each of the others."""
    approaches, skipped = [], []
    for count, row in enumerate(read_table(file, _COLUMNS, _REQUIRED)):
        if count == MOST_ROWS:
            raise UserError(f"{file} has more than {MOST_ROWS:,} rows, which is the limit")
        if not count:
            _check_headings(file, row.headings)
        try:
            approaches.append(_approach(row, count))
        except UserError as error:
            skipped.append(str(error))
    if not approaches:
        raise UserError(f"no row can be simulated; {skipped[0]}" if skipped else f"{file} has no rows")
    return approaches, skipped


def _check_headings(file: Path, headings: dict[str, str]) -> None:
    if not headings.keys() & {"aadt", "inflow"}:
        raise UserError(f"{file} has no column raw_AADT_per_lane or inflow_vph")
    for column, unit in _UNITS.items():
        if _OTHER_UNIT.search(headings.get(column, "").casefold()):
            raise UserError(f"{file}: convert the column '{headings[column]}' to {unit}, and name it {column}")


def _approach(row: Row, count: int) -> Approach:
    lanes, length_m, limit_mps, share = map(row.number, _REQUIRED)
    inflow_vph = row.number("inflow") if "inflow" in row.cells else row.number("aadt") * _PEAK_HOUR_SHARE
    slope = row.number("slope") if row.cells.get("slope") else 0.0
    cycle_s = round(row.number("cycle")) if row.cells.get("cycle") else _CYCLE_S
    name = " ".join(filter(None, map(row.cells.get, ("intersection", "arm")))) or str(count + 1)
    if lanes % 1:
        raise UserError(f"{row.where}: {lanes:g} lanes is not a whole number")
    if not 0 < share < 1:
        raise UserError(f"{row.where}: the green share is {share:g}, not between 0 and 1")
    approach = Approach(length_m, int(lanes), slope, limit_mps, inflow_vph, round(share * cycle_s), 1, name=name)
    if not approach.fault():
        approach = approach._replace(red_s=max(cycle_s - approach.green_s - approach.yellow_s, 1))
    if fault := approach.fault():
        raise UserError(f"{row.where}: {fault}")
    if approach.load > _MOST_LOAD:
        raise UserError(f"{row.where}: the flow is {approach.load:.1f} times what its green can serve")
    return approach._replace(offset_s=zlib.crc32(name.encode()) % approach.cycle_s)
