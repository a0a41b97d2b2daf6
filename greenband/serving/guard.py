"""What is checked before a request's body is read: the token, the size and the load."""

import ipaddress
import secrets
import time

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import URL, Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from greenband.serving.settings import MAX_POLICY_BYTES, MAX_REQUEST_BYTES, TOKEN_VARIABLE, ServerSettings

_OPEN_PATHS = {"/health", "/docs", "/openapi.json"}
_BUCKETS_S = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 5, 15, 60)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware. It also counts and times the requests that carry work."""

    def __init__(self, app: ASGIApp, settings: ServerSettings, metrics: CollectorRegistry) -> None:
        self._app, self._settings, self._busy = app, settings, 0
        self._replies = Counter("greenband_requests", "Requests, by their status", ["status"], registry=metrics)
        self._seconds = Histogram("greenband_request_seconds", "Time to answer", buckets=_BUCKETS_S, registry=metrics)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_work, started_s = scope["method"] == "POST", time.perf_counter()
        most_bytes = MAX_POLICY_BYTES if scope["path"] == "/policy" else MAX_REQUEST_BYTES

        async def send_counted(message: Message) -> None:
            if is_work and message["type"] == "http.response.start":
                self._replies.labels(message["status"]).inc()
                self._seconds.observe(time.perf_counter() - started_s)
            await send(message)

        self._busy += is_work
        try:
            self._check_access(scope)
            _check_size(int(Headers(scope=scope).get("content-length", 0)), most_bytes)
            if is_work and self._busy > self._settings.clients:
                raise HTTPException(
                    429, f"clients: the limit on requests in progress is {self._settings.clients}; try again"
                )
            await self._app(scope, _limited(receive, most_bytes), send_counted)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await response(scope, receive, send_counted)
        finally:
            self._busy -= is_work

    def _check_access(self, scope: Scope) -> None:
        if (token := self._settings.token) is None:
            # A web page can reach loopback too, under a name of its own that it points there.
            if not is_loopback(URL(scope=scope).hostname or ""):
                raise HTTPException(403, f"Host: without {TOKEN_VARIABLE}, only loopback addresses are answered")
        elif scope["path"] not in _OPEN_PATHS:
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode("latin-1"), token.encode()):
                raise HTTPException(401, "Authorization: send 'Bearer TOKEN'", {"WWW-Authenticate": "Bearer"})


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise HTTPException(413, f"body: larger than the limit of {most_bytes >> 20} MB")


def _limited(receive: Receive, most_bytes: int) -> Receive:
    """A body that comes in chunks states no length beforehand."""
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, most_bytes)
        return message

    return receive_limited
