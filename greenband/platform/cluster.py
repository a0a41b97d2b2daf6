"""Connecting to Ray: the caller's own, an existing cluster, or an embedded one."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import ray
from ray.exceptions import AuthenticationError

from greenband.errors import UserError
from greenband.platform.embedded import embedded_ray, quiet_init, terminating_as_interrupt
from greenband.platform.shipping import pack
from greenband.runs.settings import Settings

Move = Callable[[str], str]  # from a path on this machine to the same file on a worker


@contextmanager
def connected(settings: Settings, job_name: str, address: str | None) -> Iterator[Move]:
    if address is None and ray.is_initialized():
        yield str
    elif address is None:
        with embedded_ray(settings.cpus):
            yield str
    else:
        with tempfile.TemporaryDirectory() as parcel:
            move = pack(settings, job_name, Path(parcel))
            with _joined(address, parcel):
                yield move


@contextmanager
def _joined(address: str, parcel: str) -> Iterator[None]:
    if ray.is_initialized():
        raise UserError("this process is connected to Ray already; leave out the address to use that connection")
    # Workers stay in the parcel, where the shipped paths start. Its ignore files are the user's data, not rules.
    runtime = {"working_dir": parcel, "env_vars": {"RAY_CHDIR_TO_TRIAL_DIR": "0"}}
    environment = {"RAY_OVERRIDE_JOB_RUNTIME_ENV": "1", "RAY_RUNTIME_ENV_IGNORE_GITIGNORE": "1"}
    with patch.dict(os.environ, environment), terminating_as_interrupt():
        try:
            try:
                quiet_init(address, runtime_env=runtime)
            except (ConnectionError, AuthenticationError, RuntimeError, ValueError) as error:
                raise UserError(f"cannot join the cluster at {address}: {' '.join(str(error).split())}") from None
            yield
        finally:
            ray.shutdown()
