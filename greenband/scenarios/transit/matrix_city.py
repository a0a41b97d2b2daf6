"""A city from Mumford's matrices of travel times, demand and coordinates."""

import re
import sys
from pathlib import Path

import numpy as np

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.tables import decimal_marks, parse_number, read_text
from greenband.scenarios.transit.city import City, check_stop_count

_WORDS = re.compile(r"\b(?!inf(inity)?\b)[^\W\d_]", re.IGNORECASE)


def read_matrix_city(name: str, times_file: Path, demand_file: Path, coords_file: Path | None) -> City:
    link_min = _read_matrix(times_file)
    count = len(link_min)
    check_stop_count(count, times_file)
    demand = _read_matrix(demand_file)
    position = _read_matrix(coords_file) if coords_file else None
    for file, matrix, width in (times_file, link_min, count), (demand_file, demand, count), (coords_file, position, 2):
        if matrix is not None and matrix.shape != (count, width):
            found = f"{counted(len(matrix), 'row')} of {matrix.shape[1]} numbers"
            raise UserError(f"{file} has {found}; {count} stops need {count} rows of {width}")
    np.fill_diagonal(link_min, np.inf)
    np.fill_diagonal(demand, 0)
    _refuse(times_file, link_min <= 0, "a travel time must be above 0, or Inf where there is no road")
    _refuse(
        times_file,
        np.isinf(link_min) & np.isfinite(link_min.T),
        "Inf, but the way back is a road; routes run both ways",
    )
    _refuse(demand_file, (demand < 0) | np.isinf(demand), "demand must be finite and not negative")
    if position is not None:
        _refuse(coords_file, np.isinf(position), "a coordinate must be finite")
    return City(name, tuple(range(1, count + 1)), link_min, demand, np.ones(count, bool), position)


def _refuse(file: Path | None, wrong: np.ndarray, why: str) -> None:
    if wrong.any():
        row, column = np.argwhere(wrong)[0] + 1
        raise UserError(f"{file} row {row}, column {column}: {why}")


def _read_matrix(file: Path) -> np.ndarray:
    """Titles, empty rows and a leading count of the stops are passed over."""
    rows: dict[int, list[str]] = {}
    width, separator = 0, " "
    for number, line in enumerate(read_text(file).split("\n"), 1):
        text = line.partition("#")[0].replace('"', "").strip(" \t,;")
        if not text or (not rows and _WORDS.search(text)):
            continue
        cells = re.split(r"\s*;\s*|,?\s+" if re.search(r"[\s;]", text) else ",", text)
        if rows and len(cells) != width:
            raise UserError(f"{file} line {number} has {counted(len(cells), 'number')}, but the first row has {width}")
        if len(cells) > 1:
            check_stop_count(max(len(cells), len(rows) + 1), file)
            rows[number], width, separator = list(map(sys.intern, cells)), len(cells), ";" if ";" in text else " "
    if not rows:
        raise UserError(f"{file} holds no matrix of numbers")
    marks, values = decimal_marks(set().union(*rows.values()), separator), dict[str, float]()
    for number, cells in rows.items():
        values |= {cell: parse_number(cell, f"{file} line {number}", marks) for cell in set(cells).difference(values)}
    return np.array([[values[cell] for cell in cells] for cells in rows.values()])
