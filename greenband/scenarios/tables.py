"""Tables as spreadsheets and people save them: any common separator, titles above the header, empty rows."""

import csv
import io
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from greenband.errors import UserError

_SEPARATORS = ",;\t| "
_ROWS_BEFORE_HEADER = 50
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"-?\d*([.,])\d+")
_ASIDE = re.compile(r"[(\[](?!(?:s|secs?|seconds|h|hrs?|hours)[)\]]).*?[)\]]")  # but a wrong unit must not pass


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}") from None


def decimal_marks(cells: Iterable[str], separator: str) -> str:
    """The marks that these numbers use for decimals. Failing any, a point, except among semicolons."""
    seen = {match[1] for cell in cells if not _GROUPED.fullmatch(cell) and (match := _DECIMAL.fullmatch(cell))}
    return "".join(seen) or ("" if separator == ";" else ".")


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
    marks: dict[str, str]  # of each column, as `decimal_marks`
    headings: dict[str, str] = field(default_factory=dict)  # of each column, as the user wrote it

    def number(self, column: str) -> float:
        value = parse_number(self.cells[column], f"{self.where}, {column}", self.marks[column])
        if math.isinf(value):
            raise UserError(f"{self.where}, {column}: {self.cells[column]} is not a finite number")
        return value


def read_table(file: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Iterator[Row]:
    """The rows under the header. `columns` gives patterns for each heading, in lower case and without spaces."""
    lines = list(io.StringIO(unicodedata.normalize("NFC", read_text(file))))
    header_line, separator, header = _find_header(file, lines, columns, required)
    places, numbers = _places(header, columns), []
    values: dict[str, list[str]] = {name: [] for name in places}
    reader = csv.reader(lines[header_line + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            number, cells = header_line + 1 + reader.line_num, [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise UserError(f"{file} line {number} has more cells than the header")
            if any(cells) and cells != header and not cells[0].startswith("# "):
                numbers.append(number)
                for name, place in places.items():
                    values[name].append(sys.intern(cells[place]) if place < len(cells) else "")
    except csv.Error as error:
        raise UserError(f"{file} line {header_line + 1 + reader.line_num}: {error}") from None
    marks = {name: decimal_marks(set(column), separator) for name, column in values.items()}
    headings = {name: header[place] for name, place in places.items()}
    for number, *cells in zip(numbers, *values.values(), strict=True):
        yield Row(f"{file} line {number}", dict(zip(values, cells, strict=True)), marks, headings)


def _find_header(
    file: Path, lines: list[str], columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    candidates = [
        (number, separator, [cell.strip() for cell in cells])
        for number, line in enumerate(lines[:_ROWS_BEFORE_HEADER])
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
    ]

    def likeness(candidate: tuple[int, str, list[str]]) -> tuple[int, bool, int]:
        """A title may hold headings' words too, but between spaces."""
        places = _places(candidate[2], columns)
        return sum(name in places for name in required), candidate[1] != " ", len(places)

    best = max(candidates, key=likeness, default=(0, ",", []))
    if missing := [name for name in required if name not in _places(best[2], columns)]:
        raise UserError(f"{file} has no column {missing[0]}; its header must name {', '.join(required)}")
    return best


def _places(header: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    plain = [re.sub(r"[\W_]", "", _ASIDE.sub("", cell.casefold())) for cell in header]
    found = {
        name: [place for pattern in patterns for place, cell in enumerate(plain) if re.fullmatch(pattern, cell)]
        for name, patterns in columns.items()
    }
    return {name: places[0] for name, places in found.items() if places}
