"""Compiling a scenario into the static model."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from greenband.scenarios.demand import VehicleType
from greenband.scenarios.scenario import Scenario
from greenband.sim.fast.detours import compile_routes, find_detours
from greenband.sim.fast.roads import compile_lanes, compile_links
from greenband.sim.fast.routes import unroll
from greenband.sim.fast.types import EDGE, VEHICLE_TYPE, Model, Table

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
    network, demand, detours = scenario.network, scenario.demand, find_detours(scenario)
    unrolled = unroll(network, chain.from_iterable(detours))
    routes, route_edges = compile_routes(network, detours)
    routes["first_node"] = unrolled.first_nodes
    departures = np.concatenate(demand.draws)
    departures["route"] = np.cumsum([0, *map(len, detours)])[departures["route"]]

    links, foes = compile_links(scenario, unrolled.used_connections)
    lanes, upstream, conflicts = compile_lanes(network, unrolled.used_connections, links)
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
        nodes=unrolled.nodes,
        stops=unrolled.stops,
        routes=routes,
        route_edges=route_edges,
        edges=np.array(edges, dtype=EDGE),
        types=compile_types(demand.types, step_s),
        departures=departures,
    )
