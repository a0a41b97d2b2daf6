"""The gateway's socket, and the thread that answers on it."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn

from greenband.errors import UserError
from greenband.serving.gateway import Gateway
from greenband.serving.guard import is_loopback
from greenband.serving.settings import TOKEN_VARIABLE, ServerSettings

_KEEP_ALIVE_S = 120  # longer than the longest decision interval
_FINISHING_S = 5


@dataclass(frozen=True)
class Server:
    url: str
    _gateway: Gateway
    _thread: threading.Thread

    def about(self) -> dict[str, Any]:
        """What `GET /` gives."""
        return self._gateway.about()

    def replace(self, policy: str | os.PathLike[str]) -> None:
        """Move to another policy file without dropping a request, as `PUT /policy` does."""
        self._gateway.replace(Path(policy).expanduser())

    def wait(self) -> None:
        """Block until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(1)


def bind(settings: ServerSettings) -> socket.socket:
    host, port = settings.host, settings.port
    if not (settings.token or is_loopback(host)):
        raise UserError(f"other machines can reach {host}, so it needs a token: set {TOKEN_VARIABLE} to a long secret")
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UserError(f"cannot listen on {host}, port {port}: {str(error.strerror).partition(' (')[0]}") from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


@contextmanager
def listening(gateway: Gateway, bound: socket.socket) -> Iterator[Server]:
    config = uvicorn.Config(
        gateway.app,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=_FINISHING_S,
    )
    server, (host, port, *_) = uvicorn.Server(config), bound.getsockname()
    thread = threading.Thread(target=server.run, args=([bound],), name="gateway", daemon=True)
    thread.start()
    try:
        yield Server(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}", gateway, thread)
    finally:
        server.should_exit = True
        thread.join()
