"""A Ray of our own, which stays on this machine and ends with the command."""

import logging
import os
import secrets
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

import psutil
import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader

QUIET: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}

_OBJECT_STORE_BYTES = 2**30


@contextmanager
def embedded_ray(cpus: int) -> Iterator[None]:
    """Start a private Ray on loopback, behind a token of its own, with no dashboard."""
    earlier = set(psutil.Process().children(recursive=True))
    environment = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # A folder of its own leaves another Ray's alone. It holds sockets, whose paths must be short.
    parent = "/tmp" if os.name == "posix" else None
    with (
        tempfile.TemporaryDirectory(prefix="greenband-", dir=parent, ignore_cleanup_errors=True) as scratch,
        patch.dict(os.environ, environment),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # the first variable, which Ray has already read
        terminating_as_interrupt(),
    ):
        AuthenticationTokenLoader.instance().reset_cache()
        try:
            # Even with include_dashboard=False this process would start, and ask cloud metadata addresses.
            with patch.object(Node, "start_api_server"):
                memory = min(_OBJECT_STORE_BYTES, psutil.virtual_memory().total // 8)
                ray.init("local", num_cpus=cpus, object_store_memory=memory, _temp_dir=scratch, **QUIET)
            _handle(signal.SIGTERM, signal.default_int_handler)  # Ray has put its own handler there
            yield
        finally:
            _stop(earlier)
            AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def terminating_as_interrupt() -> Iterator[None]:
    """Let SIGTERM unwind the stack as Ctrl-C does, and put the caller's handler back afterwards."""
    previous = _handle(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        _handle(signal.SIGTERM, previous)


def _handle(number: int, handler: Any) -> Any:
    if handler is None or threading.current_thread() is not threading.main_thread():
        return None
    return signal.signal(number, handler)


def _stop(earlier: set[psutil.Process]) -> None:
    """End Ray, and with it the workers and SUMO processes that it would leave to notice by themselves."""
    ours = set(psutil.Process().children(recursive=True)) - earlier
    try:
        ray.shutdown()
    finally:
        for process in ours:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(ours, timeout=0.5)
