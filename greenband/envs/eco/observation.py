"""What each equipped vehicle sees: itself, its neighbours, the signal, the forecast, its limit and the context."""

from greenband.envs.eco.delay import forecast_delay
from greenband.envs.eco.forecast import forecast, free_s
from greenband.envs.eco.records import Record, Table
from greenband.envs.eco.safety import safe_speeds
from greenband.envs.eco.tracking import cycle_time_s
from greenband.jit import inlined, kernel
from greenband.scenarios.eco.approach import LENGTH_M

_SIGHT_M, _FAR = 150.0, 1e6


@kernel
def observe(cars: Table, order: Table, roads: Table, kinds: Table, now_s: float, states: Table) -> None:
    """Fill in `states`, [agent] STATE, and every vehicle's forecast. `order` is by track, from the front."""
    first = 0
    while first < len(order):
        head, end = cars[order[first]], first + 1
        while end < len(order) and cars[order[end]].track == head.track:
            end += 1
        _observe_track(cars, order[first:end], roads[head.road], kinds[0], now_s, states)
        first = end


@inlined
def _observe_track(cars: Table, track: Table, road: Record, kind: Record, now_s: float, states: Table) -> None:
    cycle_s, crossing_s, turn_s, ahead = cycle_time_s(road, now_s), -_FAR, -_FAR, 0
    for place in range(len(track)):
        car = cars[track[place]]
        if car.distance_m < 0:
            crossing_s = car.distance_m / max(car.speed_mps, 1.0)
            earliest_s, margin_s, into_s = crossing_s, 0.0, 0.0
        else:
            earliest_s = free_s(car)
            crossing_s, margin_s, into_s = forecast(car, road, cycle_s, earliest_s, crossing_s)
            ahead += 1
        turn_s, slack_s = forecast_delay(car, road, cycle_s, earliest_s, turn_s)
        if car.agent < 0:
            continue

        state = states[car.agent]
        leader, follower = cars[track[max(place - 1, 0)]], cars[track[min(place + 1, len(track) - 1)]]
        gap_m = car.distance_m - leader.distance_m - LENGTH_M if place else _FAR
        behind_m = follower.distance_m - car.distance_m - LENGTH_M if place + 1 < len(track) else _FAR
        lowest_mps, highest_mps = safe_speeds(car, kind, gap_m, leader.speed_mps, road, cycle_s)
        state.lowest_mps2, state.highest_mps2 = lowest_mps - car.speed_mps, highest_mps - car.speed_mps
        state.speed_mps, state.accel_mps2 = car.speed_mps, car.accel_mps2
        state.desired_mps, state.distance_m = car.desired_mps, car.distance_m

        led, followed = gap_m < _SIGHT_M, behind_m < _SIGHT_M
        state.leader_gap_m, state.follower_gap_m = min(gap_m, _SIGHT_M), min(behind_m, _SIGHT_M)
        state.leader_faster_mps = led * (leader.speed_mps - car.speed_mps)
        state.follower_faster_mps = followed * (follower.speed_mps - car.speed_mps)
        state.leader_accel_mps2 = led * leader.accel_mps2
        state.leader_equipped, state.follower_equipped = led & leader.equipped, followed & follower.equipped
        state.ahead, state.behind = max(ahead - 1, 0), len(track) - 1 - place

        state.green_left_s = max(road.green_s - cycle_s, 0.0)
        state.green_in_s = 0.0 if cycle_s < road.green_s else road.cycle_s - cycle_s
        state.crossing_s, state.spare_s = crossing_s, crossing_s - earliest_s
        state.margin_s, state.into_green_s, state.slack_s = margin_s, into_s, slack_s
        state.steady_faster_mps = max(car.distance_m, 0.0) / max(crossing_s, 0.01) - car.speed_mps
        state.length_m, state.lanes, state.slope, state.limit_mps = (
            road.length_m,
            road.lanes,
            road.slope,
            road.limit_mps,
        )
        state.inflow_vph, state.green_s, state.red_s = road.inflow_vph, road.green_s, road.red_s
        state.adoption = road.adoption
