"""The verb `export`."""

import filecmp
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenband.api.delivery import open_product
from greenband.errors import UserError
from greenband.plugins import load_reference

_SUFFIXES = {"sumo": ".add.xml"}  # the others are their format's name


@dataclass(frozen=True)
class Export:
    """It can be used as the file's path."""

    file: Path
    note: str  # how to use it

    def __fspath__(self) -> str:
        return str(self.file)

    def __str__(self) -> str:
        return f"{self.note}\nWritten: {self.file}"


def export(
    run: str | os.PathLike[str], /, to: str, out: str | os.PathLike[str] | None = None, **settings: Any
) -> Export:
    """Write what a run made in another format, by default into the folder `exports` beside it.

    A timing plan goes to `sumo` or `csv`, a neural signal policy to `onnx`, and bus routes to `geojson` or `csv`.
    A file with other content is never overwritten.
    """
    product, delivery = open_product(Path(run), settings)
    writers, to = delivery.exports, to.lower()
    if to not in writers:
        choice = f"choose {' or '.join(writers)}" if writers else "it can be served, or loaded with `greenband.load`"
        raise UserError(f"{delivery.noun} cannot be exported to '{to}'; {choice}")
    name = product.file.name.partition(".")[0] + _SUFFIXES.get(to, f".{to}")
    file = Path(out).expanduser() if out else product.file.parent / "exports" / name
    if file.is_dir():
        file /= name
    with tempfile.TemporaryDirectory() as scratch:
        note = load_reference(writers[to])(product, draft := Path(scratch, file.name))
        _publish(draft, file)
    return Export(file, note)


def _publish(draft: Path, file: Path) -> None:
    try:
        if file.exists() and file.stat().st_size and not filecmp.cmp(draft, file, shallow=False):
            raise UserError(f"{file} exists, and is never overwritten; remove it, or choose another --out")
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(draft, file)
    except OSError as error:
        raise UserError(f"cannot write {file}: {error.strerror}") from None
