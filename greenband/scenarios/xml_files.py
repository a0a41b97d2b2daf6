"""Reading SUMO's XML, plain or gzipped."""

import gzip
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sumolib.miscutils import parseTime

from greenband.errors import UserError
from greenband.scenarios.limits import MAX_FILE_BYTES, check_limit


@contextmanager
def blaming(file_name: str) -> Iterator[None]:
    """Turn whatever goes wrong while reading a file into one line that names it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot read {file_name}: {error.strerror or error}") from None
    except (ET.ParseError, EOFError, zlib.error) as error:
        raise UserError(f"{file_name} is not valid XML: {error}") from None
    except (LookupError, ValueError) as error:
        raise UserError(f"{file_name} has a missing or bad value: {error}") from None


def read_bytes(path: Path) -> bytes:
    with blaming(str(path)):
        check_limit(path.stat().st_size, MAX_FILE_BYTES, f"bytes in {path.name}")
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    check_limit(len(content), MAX_FILE_BYTES, f"bytes in {path.name}")
    return content


def read_tree(path: Path) -> ET.Element:
    with blaming(str(path)):
        return ET.fromstring(read_bytes(path))


def seconds(text: str) -> float:
    """A time as SUMO writes it: `54000` or `15:0:0`."""
    value = parseTime(text)
    if value is None:
        raise ValueError(f"'{text}' is not a time")
    return float(value)
