"""Moving over to a neighbouring lane: whether there is a gap, and making one when the change cannot wait."""

from greenband.jit import inlined
from greenband.sim.fast.krauss import following_mps, halting_mps, horizon_m, secure_gap_m
from greenband.sim.fast.lanes import first_ahead, follower_along, leader_along, lift_overhang, link, unlink
from greenband.sim.fast.moving import separate
from greenband.sim.fast.types import FAR, Data, Model, Record
from greenband.sim.sensed import STOPPED_MPS

_FOLLOWER_RANGE_M = 50.0
_FALL_BEHIND_MPS2 = 7 / 3.6  # the least braking by which a driver drops behind a vehicle that is in the way
_LET_PASS_MPS = 10 / 3.6
_ROOM_PER_LANE_M = 20.0  # left free at a lane's end by a driver with several lanes to cross; twice that inwards
_SWAP_AFTER_S = 3.0
_HELD_GAP_M = 0.1


@inlined
def leader_beside(model: Model, data: Data, vehicle: Record, target: int) -> tuple[int, int, float]:
    """On a neighbouring node: the next vehicle on its lane, the next on its path, and the gap to that one."""
    kind = model.types[vehicle.type]
    ahead = first_ahead(data, model.nodes[target].lane, vehicle.position_m, vehicle.beside)
    vehicle.beside = ahead
    range_m = horizon_m(vehicle.speed_mps, kind, model.step_s) + kind.min_gap_m
    leader, distance_m = leader_along(model, data, target, ahead, vehicle.position_m, range_m)
    return ahead, leader, distance_m - kind.min_gap_m


@inlined
def move_over(model: Model, data: Data, slot: int, side: int, left_m: float, urgent: bool) -> None:
    """Change lane if it is safe. `left_m` is the distance within which an urgent change has to be made."""
    vehicle, step_s = data.vehicles[slot], model.step_s
    kind, node = model.types[vehicle.type], model.nodes[vehicle.node]
    target = node.outer if side < 0 else node.inner
    ahead, leader_slot, gap_m = leader_beside(model, data, vehicle, target)
    back_m = vehicle.position_m - vehicle.length_m
    follower_slot, behind_m = follower_along(model, data, model.nodes[target].lane, ahead, back_m, _FOLLOWER_RANGE_M)
    leader, follower = data.vehicles[leader_slot], data.vehicles[follower_slot]
    behind_m -= model.types[follower.type].min_gap_m
    leader_blocks = gap_m < secure_gap_m(vehicle.speed_mps, leader.speed_mps, kind, step_s)
    follower_blocks = behind_m < secure_gap_m(follower.speed_mps, vehicle.speed_mps, model.types[follower.type], step_s)
    if not leader_blocks and not follower_blocks:
        lift_overhang(model, data, slot)
        unlink(model, data, vehicle)
        link(model, data, slot, target, ahead)
        vehicle.urge, vehicle.keep_out, vehicle.jam_m = 0.0, 0.0, -1.0
        return
    if not urgent:
        return

    if vehicle.speed_mps < STOPPED_MPS:
        _hold_back(model, data, follower_slot, behind_m)
    lanes_to_cross = max(abs(node.offset), 1)
    reserve_m = 0.0 if lanes_to_cross == 1 else _ROOM_PER_LANE_M * (1 if side < 0 else 2)
    if leader_blocks and leader_slot == ahead and model.nodes[leader.node].offset * side < 0:  # it wants our lane
        if min(vehicle.standing_s, leader.standing_s) > _SWAP_AFTER_S:
            _swap(model, data, slot, leader_slot, side)
            return
        reserve_m = max(reserve_m, leader.length_m + model.types[leader.type].min_gap_m)
    if 0 < reserve_m < left_m - kind.min_gap_m - 1:
        _advise(vehicle, halting_mps(left_m - reserve_m - kind.min_gap_m - 1, kind, step_s))

    time_s = max(step_s, 0.5 * left_m / vehicle.recent_mps / lanes_to_cross)
    speed_mps = min(vehicle.speed_mps, halting_mps(left_m - reserve_m, kind, step_s))
    if leader_slot:
        tucked_in_mps = following_mps(gap_m, leader.speed_mps, kind, step_s)
        if leader_blocks:
            pass_m = gap_m + leader.length_m + kind.min_gap_m + vehicle.length_m
            pass_m += secure_gap_m(leader.speed_mps, vehicle.speed_mps, model.types[leader.type], step_s)
            if pass_m <= min(left_m - reserve_m, (speed_mps - leader.speed_mps) * time_s) or leader.dwell_s > 0:
                return
            if tucked_in_mps < vehicle.speed_mps:
                decel_mps2 = min(max((vehicle.speed_mps - tucked_in_mps) / time_s, _FALL_BEHIND_MPS2), kind.decel_mps2)
                tucked_in_mps = min(speed_mps, max(vehicle.speed_mps - decel_mps2 * step_s, 0.0))
        _advise(vehicle, tucked_in_mps)
        speed_mps = min(speed_mps, tucked_in_mps)
    if follower_blocks:
        follower.asked = side
        _ask_for_room(model, vehicle, follower, behind_m, speed_mps, time_s)


@inlined
def _ask_for_room(
    model: Model, vehicle: Record, follower: Record, gap_m: float, speed_mps: float, time_s: float
) -> None:
    """The follower brakes gently if that opens a gap in time. Otherwise the vehicle lets it pass."""
    kind, step_s = model.types[follower.type], model.step_s
    braked_mps = max(follower.speed_mps - 0.5 * kind.decel_mps2 * step_s, 0.0)
    after_a_second_mps = max(follower.speed_mps - 0.5 * kind.decel_mps2, 0.0)
    opening_mps = speed_mps - after_a_second_mps
    missing_m = secure_gap_m(after_a_second_mps, speed_mps, kind, step_s) - (gap_m + opening_mps)
    if missing_m <= 0 < gap_m + opening_mps:
        _advise(follower, max(braked_mps, following_mps(gap_m + opening_mps * step_s, speed_mps, kind, step_s)))
    elif opening_mps > 0 and opening_mps * time_s > missing_m:
        _advise(follower, braked_mps)
    else:
        pass_m = gap_m + kind.min_gap_m + follower.length_m + vehicle.length_m + model.types[vehicle.type].min_gap_m
        passing_mps = max(follower.speed_mps, vehicle.speed_mps + _LET_PASS_MPS)
        _advise(vehicle, max(passing_mps - pass_m / time_s, 0.0))


@inlined
def _hold_back(model: Model, data: Data, follower_slot: int, gap_m: float) -> None:
    """In slow traffic, the first driver who is still behind a stranded vehicle leaves room for it."""
    follower = data.vehicles[follower_slot]
    while gap_m < _HELD_GAP_M and follower.behind:
        gap_m += follower.position_m + model.types[follower.type].min_gap_m
        follower = data.vehicles[follower.behind]
        gap_m -= follower.position_m + model.types[follower.type].min_gap_m
    kind = model.types[follower.type]
    if _HELD_GAP_M <= gap_m < FAR / 2 and follower.speed_mps < kind.decel_mps2:
        _advise(follower, following_mps(gap_m - _HELD_GAP_M, 0.0, kind, model.step_s))


@inlined
def _advise(vehicle: Record, speed_mps: float) -> None:
    vehicle.advice_mps = min(vehicle.advice_mps, speed_mps)


@inlined
def _swap(model: Model, data: Data, slot: int, other_slot: int, side: int) -> None:
    """Two standing vehicles that each need the other's lane would otherwise wait for ever."""
    vehicle, other = data.vehicles[slot], data.vehicles[other_slot]
    node, other_node = model.nodes[vehicle.node], model.nodes[other.node]
    ahead, other_ahead = vehicle.ahead, other.ahead
    vehicle.position_m, other.position_m = other.position_m, vehicle.position_m
    unlink(model, data, vehicle)
    unlink(model, data, other)
    link(model, data, slot, node.outer if side < 0 else node.inner, other_ahead)
    link(model, data, other_slot, other_node.inner if side < 0 else other_node.outer, ahead)
    separate(data, data.vehicles[vehicle.behind])
    separate(data, data.vehicles[other.behind])
