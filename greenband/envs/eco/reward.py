"""The reward, in grams: every vehicle's CO2 and time, charged to the agents that could have changed it.

Each second a vehicle costs what it emitted, its time, and the rise in what the rest of its trip is forecast to cost.
The forecasts cancel over a trip. They charge a missed green to the moment at which it was lost, when the agent that
caused it is still on the road.
"""

from greenband.envs.eco.records import Record, Table
from greenband.jit import inlined, kernel
from greenband.sim.emissions import co2_gps, idle_gps


@kernel
def share_costs(
    cars: Table,
    order: Table,
    roads: Table,
    table: Table,
    backlog: Table,
    time_gps: float,
    care: float,
    reward: Table,
) -> None:
    """An agent bears its own cost, a fading share of those behind it, and the mean of its approach and entry queue."""
    waiting_gps = idle_gps(table) + time_gps
    # What gaining 1 m/s costs rises in a straight line with speed.
    from_rest_g = co2_gps(table, 0.0, 1.0, 0.0) - co2_gps(table, 0.0, 0.0, 0.0)
    rise_g = (co2_gps(table, 10.0, 1.0, 0.0) - co2_gps(table, 10.0, 0.0, 0.0) - from_rest_g) / 10
    end = len(order)
    while end:
        number, first, track = cars[order[end - 1]].road, end, -1
        total_g, behind_g = backlog[2 * number] * waiting_gps, 0.0
        while first and cars[order[first - 1]].road == number:
            first -= 1
            car = cars[order[first]]
            regaining_g = (car.desired_mps - car.speed_mps) * (
                from_rest_g + rise_g * (car.desired_mps + car.speed_mps) / 2
            )
            outlook_g = _cruising_g(car, roads[number], table, time_gps) + waiting_gps * car.delay_s + regaining_g
            cost_g = car.step_g + time_gps + outlook_g - car.outlook_g if car.steps else 0.0
            behind_g = cost_g + (care * behind_g if car.track == track else 0.0)
            car.outlook_g, track, total_g = outlook_g, car.track, total_g + cost_g
            if car.agent >= 0:
                reward[car.agent] = -behind_g
        mean_g = total_g / (end - first + backlog[2 * number])
        for index in range(first, end):
            car = cars[order[index]]
            if car.agent >= 0 and car.steps:
                reward[car.agent] -= mean_g
        end = first


@inlined
def _cruising_g(car: Record, road: Record, table: Table, time_gps: float) -> float:
    if not car.steps:
        car.cruising_gpm = (co2_gps(table, car.desired_mps, 0.0, road.slope_deg) + time_gps) / car.desired_mps
    return car.cruising_gpm * (car.distance_m + road.exit_m)
