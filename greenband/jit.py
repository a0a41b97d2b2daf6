"""How Numba compiles our kernels: without the GIL or reference counts, and once per installation."""

import hashlib
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

from greenband.compile_notice import notify
from greenband.errors import UserError

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its type stubs lack the options that we need
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(r"^from (greenband[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that allocates no arrays, and keep it on disk."""
    dispatcher = _numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _ImportAwareCache(function)
    except RuntimeError as error:
        raise UserError(
            "compiled kernels cannot be kept in the package's folder or in your home folder; "
            "set NUMBA_CACHE_DIR to a folder that you may write to"
        ) from error
    dispatcher.compile = partial(_compile_alone, dispatcher)
    return dispatcher


def inlined(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return _numba.njit(forceinline=True, **_OPTIONS)(function)


def _compile_alone(dispatcher: Any, signature: Any) -> Any:
    """Of the workers that start together, one compiles and the rest then load its result.

    Numba's lock comes first, as it does for a kernel that another calls, so that two threads cannot deadlock.
    """
    function = dispatcher.py_func
    lock = FileLock(Path(dispatcher._cache.cache_path, f"{function.__module__}.{function.__name__}.lock"))
    with global_compiler_lock, lock:
        return type(dispatcher).compile(dispatcher, signature)


class _ImportAwareCache(FunctionCache):
    """Numba's own cache misses a change to a callee or constant in another file."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return (*super()._index_key(sig, codegen), _fingerprint(self._py_func.__module__))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = super().load_overload(sig, target_context)
        if compiled is None:
            notify()
        return compiled


@cache
def _fingerprint(module: str) -> str:
    """Hash a module's source with that of the Greenband modules that it imports from."""
    file = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = file.read_text(encoding="utf-8") if file.exists() else ""
    return hashlib.sha256("".join([source, *map(_fingerprint, _OWN_IMPORT.findall(source))]).encode()).hexdigest()
