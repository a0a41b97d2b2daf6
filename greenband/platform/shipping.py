"""Packing the files that the settings name, and the user's modules, for workers on other machines."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

from greenband.errors import UserError
from greenband.plugins import is_reference
from greenband.runs.settings import Settings, given_texts, location_names, user_references

MAX_PARCEL_BYTES = 500 * 2**20  # Ray's limit for a working directory


def pack(settings: Settings, job_name: str, parcel: Path) -> Callable[[str], str]:
    """Fill the folder, and return the function that gives a file's path inside it."""
    named = [Path(text) for text in given_texts(settings, location_names(type(settings))) if Path(text).is_absolute()]
    files = {file for path in named for file in [path, *path.glob("*")] if file.is_file()}
    if sum(file.stat().st_size for file in files) > MAX_PARCEL_BYTES:
        raise UserError(
            f"the files that the settings name exceed the {MAX_PARCEL_BYTES >> 20} MB that Ray sends to workers"
        )
    for file in files:
        _copy(file, parcel / _inside(file))
    for source, destination in _modules([*filter(is_reference, [job_name]), *user_references(settings)]):
        _copy(source, parcel / destination)
    return lambda location: _inside(Path(location)).as_posix() if Path(location).is_absolute() else location


def _inside(path: Path) -> Path:
    return Path("files", *path.parts[1:])


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)


def _modules(references: list[str]) -> Iterator[tuple[Path, Path]]:
    """The source of each named module that is not installed, and of the modules beside it that are in use."""
    installed = [Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib", "platlib")]
    homes = {place.parent for reference in references for place in _places(re.split("[.:]", reference)[0])}
    homes = {home for home in homes if not any(map(home.is_relative_to, installed))}
    for top in [name for name in sys.modules if "." not in name and name not in ("greenband", "__main__")]:
        for place in _places(top):
            if place.parent in homes:
                for file in place.rglob("*.py") if place.is_dir() else [place]:
                    yield file, file.relative_to(place.parent)


def _places(top: str) -> list[Path]:
    """A package's folders, or a module's file."""
    attributes = getattr(sys.modules[top], "__dict__", {})
    return [Path(place).resolve() for place in attributes.get("__path__") or [attributes.get("__file__")] if place]
