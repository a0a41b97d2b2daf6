"""Tables as spreadsheets and people save them: any common separator, titles above the header, empty rows."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from greenband.errors import UserError

_SEPARATORS = ",;\t| "
_ROWS_BEFORE_HEADER = 50
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}") from None


def decimal_marks(text: str, separator: str) -> str:
    """The marks that this file is seen to use for decimals. A point is assumed, but not beside continental habits."""
    patterns = {
        mark: rf"[{mark}](?:(?<=\d.)(?:\d\d?|\d{{4,}})(?!\d)|(?<=\b0.)\d)" for mark in ".," if mark != separator
    }
    seen = "".join(mark for mark, pattern in patterns.items() if re.search(pattern, text))
    return seen or ("" if separator == ";" else ".")


def parse_number(text: str, where: str, marks: str) -> float:
    """A number with a decimal point or comma. One that may be grouping thousands needs its mark among `marks`."""
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] not in marks:
        whole, decimal = text.replace(grouped[1], ""), text.replace(",", ".") + "0"
        raise UserError(f"{where}: {text} could be {whole} or {decimal}; write one of those")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise UserError(f"{where}: {text[:40]!r} is not a number")
    return value


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, for messages
    cells: dict[str, str]  # by our name for the column; without the optional columns that the table lacks
    marks: str  # as `decimal_marks`

    def number(self, column: str) -> float:
        value = parse_number(self.cells[column], f"{self.where}, {column}", self.marks)
        if math.isinf(value):
            raise UserError(f"{self.where}, {column}: {self.cells[column]} is not a finite number")
        return value


def read_table(file: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Iterator[Row]:
    """The rows under the header. `columns` gives each column's accepted headings, in lower case without spaces."""
    text = read_text(file)
    lines = list(io.StringIO(text))
    header_line, separator, header = _find_header(file, lines, columns, required)
    places, marks = _places(header, columns), decimal_marks(text, separator)
    reader = csv.reader(lines[header_line + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            where, cells = f"{file} line {header_line + 1 + reader.line_num}", [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise UserError(f"{where} has more cells than the header")
            if any(cells) and cells != header and not cells[0].startswith("# "):
                cells += [""] * len(header)
                yield Row(where, {name: cells[place] for name, place in places.items()}, marks)
    except csv.Error as error:
        raise UserError(f"{file} line {header_line + 1 + reader.line_num}: {error}") from None


def _find_header(
    file: Path, lines: list[str], columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    candidates = [
        (number, separator, [cell.strip() for cell in cells])
        for number, line in enumerate(lines[:_ROWS_BEFORE_HEADER])
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
    ]
    # A title may hold a heading's word too, so the line with the most headings is the header.
    best = max(candidates, key=lambda found: len(_places(found[2], columns)), default=(0, ",", []))
    if missing := [name for name in required if name not in _places(best[2], columns)]:
        raise UserError(f"{file} has no column {missing[0]}; its header must name {', '.join(required)}")
    return best


def _places(header: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    plain = [re.sub(r"[\W_]", "", cell.casefold()) for cell in header]
    found = {name: [plain.index(each) for each in headings if each in plain] for name, headings in columns.items()}
    return {name: places[0] for name, places in found.items() if places}
