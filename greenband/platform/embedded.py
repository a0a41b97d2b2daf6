"""A Ray of our own, which stays on this machine and ends with the command."""

import logging
import os
import secrets
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import psutil
import ray
from ray._private import parameter, ray_constants, utils
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

_OBJECT_STORE_BYTES = 2**30


@contextmanager
def embedded_ray(cpus: int) -> Iterator[None]:
    """Start a private Ray on loopback, behind a token of its own, with no dashboard."""
    memory = min(_OBJECT_STORE_BYTES, psutil.virtual_memory().total // 8)
    with terminating_as_interrupt(), confinement():
        with bare_nodes():
            quiet_init("local", num_cpus=cpus, object_store_memory=memory)
        yield


def quiet_init(address: str, **options: Any) -> None:
    """`ray.init` without its logs, and without its two handlers for SIGTERM, which print a stack or nothing."""
    with patch.object(utils, "set_sigterm_handler"), terminating_as_interrupt():
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)


@contextmanager
def confinement() -> Iterator[None]:
    """Keep any Ray node that starts in here on loopback, and end it on the way out."""
    earlier = set(psutil.Process().children(recursive=True))
    environment = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # A folder of its own leaves another Ray's alone. It holds sockets, whose paths must be short.
    # Workers' temporary files go there too, so that killing a worker leaves none. This process keeps its own folder.
    own = tempfile.gettempdir()
    parent = "/tmp" if os.name == "posix" else own
    with (
        tempfile.TemporaryDirectory(prefix="greenband-", dir=parent, ignore_cleanup_errors=True) as scratch,
        patch.dict(os.environ, environment, RAY_TMPDIR=scratch, TMPDIR=scratch),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # the first variable, which Ray has already read
    ):
        AuthenticationTokenLoader.instance().reset_cache()
        try:
            yield
        finally:
            _stop(earlier)
            AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def bare_nodes() -> Iterator[None]:
    """Start nodes without a dashboard, monitors or fixed ports, for which `ray.init` has no arguments.

    Even with `include_dashboard=False` the dashboard's process would start, and ask cloud metadata addresses.
    """
    options: dict[str, Any] = {"no_monitor": True, "include_log_monitor": False, "dashboard_agent_listen_port": 0}
    bare = partial(parameter.RayParams, **options)
    with patch.object(Node, "start_api_server"), patch.object(parameter, "RayParams", bare):
        yield


@contextmanager
def terminating_as_interrupt() -> Iterator[None]:
    """Let SIGTERM unwind the stack as Ctrl-C does, and put the earlier handler back afterwards."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if in_main_thread else None
    try:
        yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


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
