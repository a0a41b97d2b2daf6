"""Compiling a scenario into the static model."""

from collections.abc import Sequence
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from greenband.scenarios.demand import VehicleType
from greenband.scenarios.scenario import Scenario
from greenband.sim.fast.detours import find_detours, timed_edges
from greenband.sim.fast.roads import compile_lanes, compile_links
from greenband.sim.fast.routes import RouteUnroller
from greenband.sim.fast.types import EDGE, ROUTE, VEHICLE_TYPE, Model, Table

_models: WeakKeyDictionary[Scenario, Model] = WeakKeyDictionary()


def model_of(scenario: Scenario) -> Model:
    if scenario not in _models:
        _models[scenario] = _compile(scenario)
    return _models[scenario]


def compile_types(kinds: Sequence[VehicleType], step_s: float) -> Table:
    types = np.zeros(len(kinds), dtype=VEHICLE_TYPE)
    for field in vars(kinds[0]).keys() & set(VEHICLE_TYPE.names or ()):
        types[field] = [getattr(kind, field) for kind in kinds]
    types["loss_mps"] = types["decel_mps2"] * step_s
    types["steps_per_mps"] = 1 / types["loss_mps"]
    return types


def _compile(scenario: Scenario) -> Model:
    network, demand, unroller = scenario.network, scenario.demand, RouteUnroller(scenario.network)
    routes: list[tuple[float, ...]] = []
    first_choice: list[int] = []
    route_edges: list[int] = []
    for choices in find_detours(scenario):
        first_choice.append(len(routes))
        for route in choices:
            timed, penalty_s = timed_edges(network, route) if len(choices) > 1 else ([], 0.0)
            span = (len(route_edges), len(route_edges) + len(timed))
            routes.append((unroller.first_node(route), route.edges[-1], len(choices), *span, penalty_s))
            route_edges += timed
    departures = np.concatenate(demand.draws)
    departures["route"] = np.array(first_choice)[departures["route"]]

    nodes, stops = unroller.tables()
    links, foes = compile_links(scenario, unroller.used_connections)
    lanes, upstream, conflicts = compile_lanes(network, unroller.used_connections, links)
    own_lanes = [[network.lanes[lane] for lane in edge.lanes] for edge in network.edges]
    edges = [(own[0].length_m, fmean(lane.speed_mps for lane in own), len(own)) for own in own_lanes]
    step_s = 1 / max(round(1 / scenario.step_s), 1)  # lights change on whole seconds
    return Model(
        step_s=step_s,
        lanes=lanes,
        upstream=upstream,
        conflicts=conflicts,
        links=links,
        foes=foes,
        nodes=nodes,
        stops=stops,
        routes=np.array(routes, dtype=ROUTE),
        route_edges=np.array(route_edges, dtype=np.uint32),
        edges=np.array(edges, dtype=EDGE),
        types=compile_types(demand.types, step_s),
        departures=departures,
    )
