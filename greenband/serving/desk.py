"""The gateway's part of a service. This one is for jobs whose requests stand alone."""

import secrets
from typing import Any

from prometheus_client import CollectorRegistry

from greenband.serving.service import Call, Service
from greenband.serving.settings import ServerSettings


class Desk:
    def __init__(self, service: Service, settings: ServerSettings, metrics: CollectorRegistry) -> None:
        pass

    async def answer(self, request: Any, call: Call) -> Any:
        return await call(request, secrets.token_hex(4))
