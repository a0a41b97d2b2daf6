"""How Numba compiles our kernels: without the GIL or reference counts, and once per installation."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its type stubs lack the options that we need
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(r"^from (greenband[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that allocates no arrays, and keep it on disk."""
    dispatcher = _numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _ImportAwareCache(function)
    return dispatcher


def inlined(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return _numba.njit(forceinline=True, **_OPTIONS)(function)


class _ImportAwareCache(FunctionCache):
    """Numba's own cache misses a change to a callee or constant in another file."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return (*super()._index_key(sig, codegen), _fingerprint(self._py_func.__module__))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = super().load_overload(sig, target_context)
        if compiled is None:
            _announce_compilation()
        return compiled


@cache
def _fingerprint(module: str) -> str:
    """Hash a module's source with that of the Greenband modules that it imports from."""
    file = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = file.read_text(encoding="utf-8") if file.exists() else ""
    return hashlib.sha256("".join([source, *map(_fingerprint, _OWN_IMPORT.findall(source))]).encode()).hexdigest()


@cache
def _announce_compilation() -> None:
    print("Compiling kernels (once per installation)...", file=sys.stderr, flush=True)
