"""Tells the user that a trial is compiling kernels. A worker's own output is never shown."""

from functools import partial

import ray
from ray.experimental.internal_kv import _internal_kv_exists, _internal_kv_put

from greenband import compile_notice


def relay_compilation() -> None:
    """In a worker."""
    compile_notice.listeners[:] = [partial(_internal_kv_put, _key(), "yes")]


def show_compilation() -> None:
    """In the driver, now and then."""
    if _internal_kv_exists(_key()):
        compile_notice.announce()


def _key() -> str:
    return f"greenband-compiling-{ray.get_runtime_context().get_job_id()}"
