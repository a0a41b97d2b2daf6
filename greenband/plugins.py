"""Classes and functions that are named as `module:Name`, by our tables or by the user."""

import importlib
import re
import sys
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
    module, name = reference.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise UserError(f"cannot load {reference}: {error}") from error
