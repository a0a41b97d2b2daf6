"""Keeping each client's requests in order, so that no repeated, late or invented one forks its lights' past."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Counter, Gauge

from greenband.errors import UserError
from greenband.serving.service import Call, Refused
from greenband.serving.settings import ServerSettings
from greenband.serving.signals.messages import Readings, SignalReply, SignalRequest
from greenband.serving.signals.seal import Seal, State
from greenband.serving.signals.service import Answer, SignalService, Turn

IDLE_S = 120  # after this long a client's place may go to a new one
_LATE_S = 1


@dataclass
class _Client:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    heard_s: float = field(default_factory=time.monotonic)
    asked_with: State | None = None  # in the request that `reply` answers
    reply: SignalReply | None = None


class SignalDesk:
    """See `Desk`."""

    def __init__(self, service: SignalService, settings: ServerSettings, metrics: CollectorRegistry) -> None:
        programs = [(light.id, light.program) for light in service.site.lights]
        self._seal = Seal(settings.token, service.settings.timing, programs)
        self._room, self._clients = settings.clients, dict[str, _Client]()
        self._fallbacks = Counter("greenband_fallbacks", "Decisions left to a fixed plan", ["reason"], registry=metrics)
        self._restarts = Counter("greenband_memory_restarts", "Replies that began a memory anew", registry=metrics)
        Gauge("greenband_clients", f"Clients heard in the last {IDLE_S} s", registry=metrics).set_function(
            lambda: len(self._clients) - len(self._idle())
        )

    async def answer(self, request: SignalRequest, call: Call) -> SignalReply:
        state = None if request.state is None else self._seal.open(request.state)
        if request.sequence != (sequence := state.sequence if state else 0):
            raise UserError(f"sequence: {sequence} goes with this state; return both as they came")
        name = state.client if state else secrets.token_hex(8)
        client = self._clients.get(name) or self._admit(name)
        try:
            async with client.turn:
                if client.reply and state == client.asked_with:
                    return client.reply
                _require_latest(request, state, client.reply)
                readings = Readings.model_construct(**{key: getattr(request, key) for key in Readings.model_fields})
                answer = await call(Turn(name, state.snapshot if state else None, readings, self._room), name)
                client.reply = self._reply(answer, State(name, sequence + 1, answer.snapshot))
                client.asked_with, client.heard_s = state, time.monotonic()
                self._clients[name] = client
                return client.reply
        finally:
            if client.reply is None:
                self._clients.pop(name, None)

    def _admit(self, name: str) -> _Client:
        if len(self._clients) >= self._room:
            if not (idle := self._idle()):
                raise Refused(f"clients: the limit of {self._room} is reached, until one is idle for {IDLE_S} s", 429)
            del self._clients[min(idle, key=lambda each: self._clients[each].heard_s)]
        return self._clients.setdefault(name, _Client())

    def _idle(self) -> list[str]:
        return [name for name, client in list(self._clients.items()) if time.monotonic() - client.heard_s > IDLE_S]

    def _reply(self, answer: Answer, state: State) -> SignalReply:
        for reason in answer.lights.fallback.values():
            self._fallbacks.labels(reason).inc()
        self._restarts.inc(answer.memory_restarted)
        return SignalReply.model_construct(
            **dict(answer.lights),
            sequence=state.sequence,
            state=self._seal.close(state),
            memory_restarted=answer.memory_restarted,
            policy=answer.policy,
        )


def _require_latest(request: SignalRequest, state: State | None, last: SignalReply | None) -> None:
    """Of a state that another server gave out, only the clock can tell that it is the latest."""
    if last and request.sequence < last.sequence:
        raise Refused(f"sequence: {request.sequence} is out of order; go on from the latest reply")
    known = last is not None and request.state == last.state
    if state and not known and request.time_s >= state.snapshot.due_s + _LATE_S:
        raise Refused("state: too old to be sure that the lights still show it; start again, with `showing`")
