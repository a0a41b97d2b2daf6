"""Signal control for many clients, or for the process that loaded it."""

from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.policies.file import load_policy
from greenband.policies.signals.loading import load_controller
from greenband.runs.product import Product
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.load import load_scenario
from greenband.serving.service import Service, parse
from greenband.serving.settings import MAX_CLIENTS
from greenband.serving.signals.messages import Lights, Readings, SignalReply, SignalRequest
from greenband.serving.signals.session import Session, Site, Snapshot

_WARM_UP_STEPS = 12  # enough for a minimum green to pass, so that the policy is asked


@dataclass(frozen=True)
class Turn:
    """All that any replica needs to answer."""

    client: str
    snapshot: Snapshot | None  # none at the start
    readings: Readings
    room: int = MAX_CLIENTS  # for clients' memories


@dataclass(frozen=True)
class Answer:
    lights: Lights
    snapshot: Snapshot
    memory_restarted: bool
    policy: str


class SignalService(Service):
    """Send detector readings once in each decision interval, with the `sequence` and `state` of the last reply."""

    name, request, reply = "signals", SignalRequest, SignalReply
    desk = "greenband.serving.signals.desk:SignalDesk"

    def __init__(self, product: Product) -> None:
        settings = product.settings
        self.settings = SignalSettings(**settings.model_dump(include=set(SignalSettings.model_fields)))
        scenario = replace(load_scenario(settings.scenario, settings.routes), files=ScenarioFiles())
        self.site = Site(scenario, self.settings)
        super().__init__(product)

    def adopt(self, file: Path) -> None:
        trained = load_policy(file, self.name).description
        for key in {"decision_s", "detection_m"} & trained.keys() - self.product.given:
            if trained[key] != (served := getattr(self.settings, key)):
                raise UserError(f"{file} was trained with {key}={trained[key]}, and these lights have {served}")
        self._make, self._seen = load_controller(file, self.settings, self.site.scenario)
        if self._seen.decision_s != self.settings.decision_s:
            raise UserError(f"{file} cannot decide more often than every {self._seen.decision_s} s")
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._own: Session | None = None

    def warm_up(self) -> None:
        session = self.session()
        for step in range(_WARM_UP_STEPS):
            session.decide(Readings.model_validate({"time_s": step * self._seen.decision_s}))
        watched = np.flatnonzero(np.diff(session.env.detectors.zones.first_cover))
        self._lanes = [self.site.scenario.network.lanes[lane].id for lane in watched]

    def session(self) -> Session:
        return Session(self.site, self._seen, self._make)

    def about(self) -> dict[str, Any]:
        stages = {each.light.id: [stage.state for stage in each.staging.stages] for each in self.site.timings}
        conditions = self._seen.model_dump(include={"timing", "decision_s", "detection_m"})
        return super().about() | {
            "scenario": self.site.scenario.name,
            **conditions,
            "lights": stages,
            "lanes": self._lanes,
        }

    def step(self, **fields: Any) -> Lights:
        """Here the state stays with the service, so there is no `sequence` or `state` to send back."""
        self._own = self._own or self.session()
        return self._own.decide(parse(Readings, fields))

    def reset(self) -> None:
        self._own = None

    def answer(self, work: Turn) -> Answer:
        session = self._sessions.get(work.client)
        remembered = session is not None and session.snapshot() == work.snapshot
        if session is None or not remembered:
            session = self.session()
            if work.snapshot:
                session.restore(work.snapshot)
        lights = session.decide(work.readings)
        self._sessions[work.client] = session
        self._sessions.move_to_end(work.client)
        while len(self._sessions) > work.room:
            self._sessions.popitem(last=False)
        return Answer(lights, session.snapshot(), bool(work.snapshot) and not remembered, self.policy)
