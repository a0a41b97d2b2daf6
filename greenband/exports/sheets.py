"""CSV for spreadsheets."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def write_sheet(file: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The byte-order mark is what makes Excel read UTF-8."""
    with file.open("w", newline="", encoding="utf-8-sig") as stream:
        sheet = csv.writer(stream)
        sheet.writerow(rows[0])
        sheet.writerows(map(_cell, row.values()) for row in rows)


def _cell(value: object) -> object:
    """An apostrophe keeps text from being run as a formula, also where a semicolon would start a new cell."""
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", value)
    return f"{value:.10g}" if isinstance(value, float) else value
