"""Choosing a trip's route as it departs, on the travel times of the last three minutes, as SUMO does."""

from greenband.jit import inlined
from greenband.sim.fast.types import FAR, PERIODS, Data, Model, Record

_SAMPLE_S = 4
_SAMPLES_PER_PERIOD = 5


@inlined
def measure_edges(model: Model, data: Data, second: int, driving: int) -> None:
    """Track by how much each edge's mean speed falls short of its limit. An empty lane counts as one free vehicle."""
    if second % _SAMPLE_S or len(model.route_edges) == 0:
        return
    period = second // (_SAMPLE_S * _SAMPLES_PER_PERIOD) % PERIODS
    if second % (_SAMPLE_S * _SAMPLES_PER_PERIOD) == 0:
        for index in range(len(model.edges)):
            edge, state = model.edges[index], data.edges[index]
            if state.total_mps or not state.time_s:
                speed_mps = edge.limit_mps - state.total_mps / (PERIODS * _SAMPLES_PER_PERIOD)
                state.time_s = edge.length_m / min(max(speed_mps, 1e-3), edge.limit_mps)
                state.total_mps -= state.periods_mps[period]
                state.periods_mps[period] = 0.0
    for rank in range(driving):
        vehicle = data.vehicles[data.driving[rank]]
        lane = model.lanes[vehicle.lane]
        data.edges[lane.edge].shortfall_mps += lane.limit_mps - vehicle.speed_mps
        data.edges[lane.edge].followers += vehicle.ahead != 0
    for rank in range(driving):
        index = model.lanes[data.vehicles[data.driving[rank]].lane].edge
        state = data.edges[index]
        mean_mps = state.shortfall_mps / (model.edges[index].lanes + state.followers)
        state.periods_mps[period] += mean_mps
        state.total_mps += mean_mps
        state.shortfall_mps, state.followers = 0.0, 0


@inlined
def choose_route(model: Model, data: Data, trip: Record) -> None:
    departure = model.departures[trip.departure]
    choices = model.routes[departure.route].choices
    if choices == 1 or not departure.self_routed:
        return
    least_s = FAR
    for index in range(departure.route, departure.route + choices):
        route = model.routes[index]
        time_s = float(route.penalty_s)
        for position in range(route.first_edge, route.end_edge):
            time_s += data.edges[model.route_edges[position]].time_s
        if time_s < least_s:
            trip.route, least_s = index, time_s
