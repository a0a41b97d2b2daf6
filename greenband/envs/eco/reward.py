"""The reward, in grams: every vehicle's CO2 and time, weighted towards those that an agent holds up.

In each step a vehicle costs what it emitted, its time, and the rise in what the rest of its trip is forecast to cost.
The forecasts cancel over a trip. They charge a missed green to the moment at which it was lost, when the agent that
caused it is still on the road. Where green is scarce, leaving some unused is charged too, for those yet to arrive.
"""

from greenband.envs.eco.records import Record, Table
from greenband.jit import inlined, kernel
from greenband.sim.emissions import co2_gps, idle_gps

_AMPLE_LOAD, _FULL_LOAD = 0.6, 0.9
_LOAD_RELIEVED = 0.25  # by full adoption


@kernel
def share_costs(
    cars: Table,
    order: Table,
    roads: Table,
    table: Table,
    waited_s: Table,
    weights: tuple[float, float, float, float],
    reward: Table,
) -> None:
    """`waited_s` is by edge, outside its entry. `weights` are `time_gps`, `care`, `team` and `green_gps`."""
    time_gps, care, team, green_gps = weights
    waiting_gps = idle_gps(table) + time_gps
    # What gaining 1 m/s costs rises in a straight line with speed.
    from_rest_g = co2_gps(table, 0.0, 1.0, 0.0) - co2_gps(table, 0.0, 0.0, 0.0)
    rise_g = (co2_gps(table, 10.0, 1.0, 0.0) - co2_gps(table, 10.0, 0.0, 0.0) - from_rest_g) / 10
    end = len(order)
    while end:
        number, first, track = cars[order[end - 1]].road, end, -1
        road = roads[number]
        total_g, behind_g = waited_s[2 * number] * waiting_gps, 0.0
        scarcity = (road.load * (1 - _LOAD_RELIEVED * road.adoption) - _AMPLE_LOAD) / (_FULL_LOAD - _AMPLE_LOAD)
        wasting_gps = green_gps * min(max(scarcity, 0.0), 1.0)
        while first and cars[order[first - 1]].road == number:
            first -= 1
            car = cars[order[first]]
            gain_g = from_rest_g + rise_g * (car.desired_mps + car.speed_mps) / 2
            trip_g = car.co2_g[0] + time_gps * car.steps + _cruising_g(car, road, table, time_gps)
            trip_g += waiting_gps * car.delay_s + gain_g * (car.desired_mps - car.speed_mps)
            cost_g = trip_g - car.trip_g if car.trip_g else 0.0
            behind_g = cost_g + (care * behind_g if car.track == track else 0.0)
            if car.agent >= 0 and car.trip_g:
                reward[car.agent] = (team - 1) * behind_g - wasting_gps * (car.waste_s - car.charged_s)
            car.charged_s = car.waste_s
            car.trip_g, track, total_g = trip_g, car.track, total_g + cost_g
        for index in range(first, end):
            if cars[order[index]].agent >= 0:
                reward[cars[order[index]].agent] -= team * total_g
        end = first


@inlined
def _cruising_g(car: Record, road: Record, table: Table, time_gps: float) -> float:
    if not car.trip_g:
        car.cruising_gpm = (co2_gps(table, car.desired_mps, 0.0, road.slope_deg) + time_gps) / car.desired_mps
    return car.cruising_gpm * (car.distance_m + road.exit_m)
