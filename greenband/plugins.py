"""Classes and functions that are named as `module:Name`, by our tables or by the user."""

import difflib
import importlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from greenband.errors import UserError

_REFERENCE = re.compile(r"[^\W\d][\w.]*:[^\W\d]\w*")


def is_reference(text: object) -> bool:
    return isinstance(text, str) and _REFERENCE.fullmatch(text) is not None


def load_reference(reference: str) -> Any:
    """Import `module:Name`. The user's modules may lie in the current folder."""
    if not is_reference(reference):
        raise UserError(f"'{reference}' is not of the form module:Name")
    module_name, name = reference.split(":")
    if module_name.endswith(".py") and Path(module_name).is_file():
        raise UserError(f"cannot load {reference}: name the module without .py")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    with blaming(reference, f"cannot load {reference}"):
        module = importlib.import_module(module_name)
    if not hasattr(module, name):
        guess = "".join(f"; did you mean '{each}'?" for each in difflib.get_close_matches(name, dir(module), 1))
        raise UserError(f"cannot load {reference}: {module.__file__ or module_name} has no '{name}'{guess}")
    return getattr(module, name)


@contextmanager
def blaming(reference: str, what_failed: str) -> Iterator[None]:
    """Tell an exception in one line, with the last place that it passed in the user's code. It stays as the cause."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
        raise UserError(f"{what_failed}: {cause}{_place(error, reference)}") from error


def _place(error: Exception, reference: str) -> str:
    """The user's code is the named module's package, and the files beside the first of it that ran."""
    package, folder, place = re.split("[.:]", reference)[0], None, ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        if file.parent == folder or frame.f_globals.get("__name__", "").partition(".")[0] == package:
            folder, place = folder or file.parent, f" ({file.name}, line {line}, in {frame.f_code.co_name})"
    return place
