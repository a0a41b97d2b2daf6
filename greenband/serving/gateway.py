"""The HTTP API. It checks each request, and has a replica answer it."""

import asyncio
import tempfile
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from pydantic import BaseModel, Field

from greenband.errors import UserError
from greenband.plugins import load_reference
from greenband.serving.guard import Guard
from greenband.serving.service import Service, complaint
from greenband.serving.settings import ServerSettings

_DESCRIPTION = (
    "Your browser fetches this page's script and style, Swagger UI, from cdn.jsdelivr.net, and an icon from "
    "fastapi.tiangolo.com. The server itself calls no other host, and `/openapi.json` holds the same description."
)
_UPLOAD = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


class Replicas(Protocol):
    async def call(self, work: Any, key: str) -> Any:
        """See `Call`. It raises `TimeoutError` if no replica answers."""

    def running(self) -> int: ...

    def replace(self, service: Service) -> None:
        """Start replicas of another service, move to them, and let the old ones finish their requests."""


class Refusal(BaseModel):
    detail: str = Field(description="one line, which starts with the field at fault")


class Gateway:
    def __init__(self, service: Service, replicas: Replicas, settings: ServerSettings) -> None:
        self.service, self._replicas, self._replacing = service, replicas, threading.Lock()
        self._metrics = metrics = CollectorRegistry()
        Gauge("greenband_replicas", "Replicas that are running", registry=metrics).set_function(replicas.running)
        desk = load_reference(service.desk)(service, settings, metrics)

        async def answer(request: service.request) -> Response:  # type: ignore[name-defined]
            reply = await desk.answer(request, replicas.call)
            return Response(reply.model_dump_json(), media_type="application/json")

        api = FastAPI(
            title="Greenband",
            version=version("greenband"),
            description=_DESCRIPTION,
            redoc_url=None,
            swagger_ui_parameters={"validatorUrl": None},
            responses={"4XX": {"model": Refusal, "description": "Refused"}},
            exception_handlers={UserError: _refused, RequestValidationError: _malformed, TimeoutError: _unanswered},
        )
        api.post(f"/{service.name}", response_model=service.reply, description=service.__doc__)(answer)
        api.get("/")(self.about)
        api.get("/health")(self.health)
        api.get("/metrics", response_class=Response)(self.metrics)
        api.put("/policy", openapi_extra=_UPLOAD)(self.upload_policy)
        if settings.token:
            api.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            api.openapi()["security"] = [{"token": []}]
        self.app = Guard(api, settings, metrics)

    def about(self) -> dict[str, Any]:
        """What is being served."""
        return self.service.about()

    def health(self) -> dict[str, Any]:
        """200 while a replica is running, and 503 otherwise."""
        if not (running := self._replicas.running()):
            raise HTTPException(503, "no replica is running")
        return {"status": "ok", "replicas": running}

    def metrics(self) -> Response:
        """Figures for Prometheus."""
        return Response(generate_latest(self._metrics), media_type=CONTENT_TYPE_LATEST)

    async def upload_policy(self, request: Request) -> dict[str, str]:
        """Replace the running policy with this policy file. No request is dropped meanwhile."""
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, "policy.safetensors")).write_bytes(await request.body())
            try:
                await asyncio.to_thread(self.replace, file)
            except UserError as error:
                raise UserError(f"body: {str(error).replace(str(file), 'the policy')}") from None
        return {"policy": self.service.policy}

    def replace(self, file: Path) -> None:
        with self._replacing:
            successor = self.service.with_policy(file)
            self._replicas.replace(successor)
            self.service = successor


async def _refused(request: Request, error: UserError) -> Response:
    return JSONResponse({"detail": _printable(str(error))}, getattr(error, "status", 422))


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    detail = complaint({**first, "loc": first["loc"][1:]})
    if first["type"] == "json_invalid":
        detail = f"body: not JSON at character {first['loc'][1]}"
    elif len(first["loc"]) == 1:
        detail += "; send a JSON object, with Content-Type: application/json"
    return JSONResponse({"detail": _printable(detail)}, 422)


async def _unanswered(request: Request, error: TimeoutError) -> Response:
    return JSONResponse({"detail": "no replica answered in time; send the request again"}, 503)


def _printable(text: str) -> str:
    """JSON can carry half of a surrogate pair in, which UTF-8 cannot carry out."""
    return text.encode(errors="replace").decode()
