"""A city and limits in, bus routes out."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from greenband.errors import UserError
from greenband.policies.transit.builder import Chooser
from greenband.scenarios.tables import Row
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.request import checked_lines, make_task
from greenband.scenarios.transit.route_files import ROUTES_NAME
from greenband.scenarios.transit.settings import Limits
from greenband.scenarios.transit.stop_ids import StopIndex
from greenband.scenarios.transit.table_city import city_from_rows
from greenband.search.transit.methods import METHODS, Budget
from greenband.serving.service import Message, Service
from greenband.sim.transit.score import score_routes

MOST_STOPS, MOST_ROUTES, MOST_ROUTE_STOPS = 500, 300, 100  # larger designs are for `tune`
_USUAL_S, _MOST_S = 5, 60


def _plain_id(given: Any) -> Any:
    if isinstance(given, bool) or not isinstance(given, int | str) or len(str(given)) > 200:
        raise ValueError("an id is a whole number or a text of up to 200 characters")
    return given


StopId = Annotated[int | str, BeforeValidator(_plain_id)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Lines = Annotated[list[Annotated[list[StopId], Field(max_length=MOST_ROUTE_STOPS)]], Field(max_length=MOST_ROUTES)]


class Stop(TypedDict):
    id: StopId
    terminal: NotRequired[bool]  # a route may end here; by default it may


Link = TypedDict("Link", {"from": StopId, "to": StopId, "travel_time": Amount})
Trips = TypedDict("Trips", {"from": StopId, "to": StopId, "demand": Amount})


class TransitRequest(Limits, Message):
    stops: list[Stop] = Field(min_length=2, max_length=MOST_STOPS, fail_fast=True)
    links: list[Link] = Field(max_length=MOST_STOPS**2, fail_fast=True, description="roads, with times in minutes")
    demand: list[Trips] = Field(max_length=MOST_STOPS**2, fail_fast=True)
    routes: int | None = Field(None, ge=1, le=MOST_ROUTES, description="how many, kept lines included")
    min_stops: int | None = Field(None, ge=2, le=MOST_ROUTE_STOPS, description="of each route")
    max_stops: int | None = Field(None, ge=2, le=MOST_ROUTE_STOPS, description="of each route")
    keep: Lines = Field([], description="lines that must stay")
    start: Lines = Field([], description="today's other lines")
    method: Literal["annealing", "ea", "nea", "lc-100"] | None = Field(
        None, description="by default lc-100, the policy alone, and annealing where no policy is served"
    )
    budget_s: float | None = Field(
        None, gt=0, le=_MOST_S, description="5 by default, or 60 with `evaluations` or lc-100"
    )
    evaluations: int | None = Field(None, ge=1, description="the search also ends after scoring so many networks")
    seed: int = Field(0, ge=0, le=10**9)


class TransitReply(Message):
    routes: list[list[int | str]] = Field(description="each one's stops, kept lines first")
    mean_trip_min: float | None
    route_time_min: float
    evaluations: int
    policy: str = Field(description="the start of the served file's SHA-256")


class TransitService(Service):
    """Send a city as the three tables that `tune transit` reads, and limits on its routes."""

    name, request, reply = "transit", TransitRequest, TransitReply

    def adopt(self, file: Path) -> None:
        self._chooser: Chooser | None = None
        if file.name != ROUTES_NAME:
            from greenband.policies.transit.trained import load_chooser

            self._chooser = load_chooser(file)

    def warm_up(self) -> None:
        pairs = [{"from": stop, "to": (stop + 1) % 6} for stop in range(6)]
        links, demand = ([pair | {key: 1} for pair in pairs] for key in ("travel_time", "demand"))
        for method in ("annealing", None):
            self.step(
                stops=[{"id": stop} for stop in range(6)], links=links, demand=demand, method=method, evaluations=1
            )

    def answer(self, work: TransitRequest) -> TransitReply:
        stops = [{"id": stop["id"], "terminal": stop.get("terminal", True)} for stop in work.stops]
        tables = list(_rows("stops", stops)), _rows("links", work.links), _rows("demand", work.demand)
        city = city_from_rows("the city", *tables)
        lines = _lines("keep", work.keep, city, strict=True), _lines("start", work.start, city, strict=False)
        task = make_task(city, work, *lines)
        method = work.method or ("lc-100" if self._chooser else "annealing")
        search = METHODS[method](task, np.random.default_rng(work.seed), self._policy)
        evaluations = work.evaluations or (self.product.settings.draws if method == "lc-100" else math.inf)
        budget_s = work.budget_s or (_USUAL_S if evaluations == math.inf else _MOST_S)
        Budget(budget_s, evaluations).spend(search, time.monotonic)
        routes = search.best()
        score = score_routes(city, routes, work.transfer_min)
        return TransitReply(
            routes=[[work.stops[stop]["id"] for stop in route] for route in routes],
            mean_trip_min=score.mean_trip_min,
            route_time_min=score.route_time_min,
            evaluations=search.evaluations,
            policy=self.policy,
        )

    def _policy(self) -> Chooser:
        if self._chooser is None:
            raise UserError("method: nea and lc-100 need a policy, so serve a run of `greenband train transit`")
        return self._chooser


def _rows(field: str, entries: Sequence[Mapping[str, Any]]) -> Iterator[Row]:
    for number, entry in enumerate(entries):
        yield Row(f"{field}.{number}", {key: str(value) for key, value in entry.items()}, dict.fromkeys(entry, "."))


def _lines(field: str, lines: list[list[int | str]], city: City, strict: bool) -> Routes:
    index = StopIndex(city.ids)
    return checked_lines([[index.find(stop, field) for stop in line] for line in lines], city, field, strict)
