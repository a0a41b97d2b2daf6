"""Compiling a scenario into the static model."""

from weakref import WeakKeyDictionary

import numpy as np

from greenband.scenarios.scenario import Scenario
from greenband.sim.fast.roads import compile_lanes, compile_links
from greenband.sim.fast.routes import RouteUnroller
from greenband.sim.fast.types import ROUTE, VEHICLE_TYPE, Model

_models: WeakKeyDictionary[Scenario, Model] = WeakKeyDictionary()


def model_of(scenario: Scenario) -> Model:
    if scenario not in _models:
        _models[scenario] = _compile(scenario)
    return _models[scenario]


def _compile(scenario: Scenario) -> Model:
    demand, unroller = scenario.demand, RouteUnroller(scenario.network)
    routes = np.array([(unroller.first_node(route), route.edges[-1]) for route in demand.routes], dtype=ROUTE)
    nodes, stops = unroller.tables()
    links, foes = compile_links(scenario, unroller.used_connections)
    lanes, upstream, conflicts = compile_lanes(scenario.network, unroller.used_connections, links)
    fields = VEHICLE_TYPE.names or ()
    types = np.array([tuple(getattr(kind, field) for field in fields) for kind in demand.types], dtype=VEHICLE_TYPE)
    step_s = 1 / max(round(1 / scenario.step_s), 1)  # lights change on whole seconds
    departures = np.concatenate(demand.draws)
    return Model(step_s, lanes, upstream, conflicts, links, foes, nodes, stops, routes, types, departures)
