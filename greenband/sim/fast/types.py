"""The static `Model` that all worlds share, and the mutable `Data` of each.

Indices are unsigned, which spares Numba's test for negative ones. Vehicle, trip, node, link and stop 0 mean "none".
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenband.sim.sensed import SENSED

Record = Any  # one row of a record array, which kernels pass by reference
Table = NDArray[Any]

FAR = 1e9  # a distance, speed or time that never binds
EDGES_LOOKED_AT = 8  # beyond its own, when a driver chooses a lane
SHARED_BIT = np.uint64(1 << 63)  # stands for all further lanes of a huge junction, and is never cleared
_F, _I, _B = np.float32, np.uint32, np.bool_


def _record(*fields: tuple[str, Any]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


LANE = _record(
    ("length_m", _F),
    ("limit_mps", _F),
    ("edge", _I),
    ("index", _I),  # counted from the kerb
    ("junction", _I),  # for a lane inside one
    ("bit", np.uint64),  # its bit in that junction's `busy` mask
    ("conflict_bits", np.uint64),  # the bits of the lanes that its conflicts name
    ("first_conflict", _I),
    ("end_conflict", _I),
    ("first_upstream", _I),
    ("end_upstream", _I),
    ("signal", _I),  # for a lane inside a junction: the one at its entry
    ("decides", _B),  # entering it commits a vehicle to crossing the junction
    ("roundabout", _B),
)

# A lane from which vehicles may soon reach another.
UPSTREAM = _record(("lane", _I), ("between_m", _F))

# Where the path of a lane inside a junction meets another's.
CROSS, MERGE, SPLIT, WAITING_AREA = range(4)
CONFLICT = _record(
    ("foe_bit", np.uint64),
    ("foe_lane", _I),
    ("kind", _I),
    ("at_m", _F),  # where it begins on this lane
    ("foe_at_m", _F),
    ("foe_width_m", _F),  # how far it stretches along the foe's lane
)

# A place where a vehicle may have to stop: a junction's entry, or the waiting line inside it.
LINK = _record(
    ("signal", _I),  # in `Data.letters`, which ends with the fixed letters of junctions without lights
    ("visibility_m", _F),
    ("across_m", _F),  # the length of the path behind it
    ("from_lane", _I),
    ("next_lane", _I),
    ("to_lane", _I),  # beyond the junction
    ("first_foe", _I),  # the links that it gives way to, in `Model.foes`
    ("end_foe", _I),
    ("inside", _B),
    ("waits_inside", _B),  # an entry whose vehicles give way only at the waiting line
    ("keep_clear", _B),
)

# One lane of one route, so that driving needs no look-ups. Routes with the same remainder share nodes.
NODE = _record(
    ("lane", _I),
    ("length_m", _F),
    ("limit_mps", _F),
    ("reach_m", _F),  # how far from its start the route can be followed without changing lane
    ("next", _I),
    ("link", _I),  # at its end
    ("outer", _I),  # the node beside it, towards the kerb
    ("inner", _I),
    ("stop", _I),  # the scheduled stop that it ends at
    ("warning_m", _F),  # how much earlier than usual its link has to be looked at
    ("circle_m", _F),  # how far this lane runs round the roundabout just ahead, if that is past two exits
    ("offset", np.int8),  # lanes to cross to reach the best one; negative towards the kerb
    ("inside", _B),  # it lies in a junction
    ("last", _B),  # the route ends on it
)

STOP = _record(("start_m", _F), ("duration_s", _F), ("until_s", np.float64), ("resume_node", _I))

ROUTE = _record(
    ("first_node", _I),  # the one nearest to the kerb
    ("destination", _I),
    ("choices", _I),  # this route and those after it that a trip may take in its place
    ("first_edge", _I),  # in `Model.route_edges`
    ("end_edge", _I),
    ("penalty_s", _F),
)

EDGE = _record(("length_m", _F), ("limit_mps", _F), ("lanes", _I))

PERIODS = 9  # that make up the time over which routers average speeds
EDGE_STATE = _record(
    ("time_s", _F),  # to drive along it at its average speed
    ("total_mps", _F),  # the sum of `periods_mps`
    ("shortfall_mps", _F),  # scratch
    ("followers", _I),  # scratch
    ("periods_mps", (_F, PERIODS)),  # samples of how far its speed was below the limit, summed
)

VEHICLE_TYPE = _record(
    ("length_m", np.float64),
    ("min_gap_m", np.float64),
    ("max_speed_mps", np.float64),
    ("preferred_mps", np.float64),
    ("accel_mps2", np.float64),
    ("decel_mps2", np.float64),
    ("emergency_decel_mps2", np.float64),
    ("imperfection", np.float64),
    ("headway_s", np.float64),
    ("speed_factor", np.float64),
    ("speed_deviation", np.float64),
    ("loss_mps", np.float64),  # the speed lost in one step of full braking
    ("steps_per_mps", np.float64),  # its inverse
    ("idm", _B),
)

VEHICLE = _record(
    *SENSED,
    ("node", _I),
    ("ahead", _I),  # on the same lane
    ("behind", _I),  # on the same lane; for a free slot, the next free one
    ("type", _I),
    ("length_m", _F),
    ("desired_mps", _F),  # on this lane
    ("planned_mps", _F),
    ("clear_m", _F),  # it means to stop before any link that is further off
    ("advice_mps", _F),  # a cap on the next speed, which makes room for a lane change
    ("random", _I),
    ("odometer_m", _F),
    ("unpondered_s", _F),  # time since it last thought about changing lane
    ("time_loss_s", _F),
    ("waiting_s", _F),
    ("arrival_m", _F),
    ("dwell_s", _F),  # time left at a scheduled stop
    ("recent_mps", _F),  # its speed, slow to fall; sets how early it changes lane
    ("trip", _I),
    ("red_signal", _I),  # one more than the signal at whose stop line it stands, or 0
    ("rank", _I),  # in `Data.driving`
    ("speed_factor", _F),
    ("committed_s", _F),  # when it began to cross its junction; FAR before that
    ("jam_m", _F),  # length of the vehicles on its best lanes beyond this edge; negative until measured
    ("urge", _F),  # speed lost by not changing lane so far; negative for the outer lane
    ("keep_out", _F),  # the same for the duty to keep to the outer lane
    ("beside", _I),  # a vehicle last seen on a neighbouring lane, where the next search starts
    ("asked", np.int32),  # the side to which another vehicle wants it to move
)

LANE_STATE = _record(
    ("head", _I),
    ("tail", _I),
    ("leaver", _I),  # the last vehicle to drive off its end, whose back may still be on it
    ("leaver_odometer_m", _F),  # that vehicle's odometer at the lane's end
    ("leaver_trip", _I),
    ("occupied_m", _F),  # lengths and minimum gaps of its vehicles
    ("passed", _I),  # vehicles that drove off its end
    ("first_waiting", _I),  # trips that queue to enter here
    ("last_waiting", _I),
)

TRIP_STATE = _record(
    ("due_s", np.float64),
    ("entered_s", np.float64),  # FAR until then
    ("arrived_s", np.float64),
    ("departure", _I),  # in `Model.departures`
    ("route", _I),
    ("next_waiting", _I),
    ("random", _I),
    ("speed_factor", _F),
    ("time_loss_s", _F),
    ("waiting_s", _F),
    ("distance_m", _F),
)

# A vehicle at a link where it must look for foes, once all have made their plans.
YIELDER = _record(("slot", _I), ("link", _I), ("distance_m", _F), ("wait_mps", _F))

LIGHT_STATE = _record(("switch_s", np.float64), ("phase", _I), ("phases", _I), ("first", _I), ("end", _I))

WORLD = _record(
    ("begin_s", np.float64),
    ("end_s", np.float64),
    ("time_s", np.float64),
    ("switch_s", np.float64),  # the next change of any light that runs its program
    ("steps", np.int64),
    ("updates", np.int64),  # vehicles moved, summed over steps
    ("trips", _I),
    ("next_trip", _I),
    ("slots_used", np.int32),
    ("free_slot", _I),
    ("driving", _I),  # entries of `Data.driving` in use
    ("gates", _I),  # entries of `Data.gates` in use
    ("gridlock", _B),
    ("done", _B),
)


class Model(NamedTuple):
    step_s: float
    lanes: Table  # [lane] LANE
    upstream: Table  # UPSTREAM, nearest first for each lane
    conflicts: Table  # CONFLICT
    links: Table  # [link] LINK
    foes: Table  # links
    nodes: Table  # [node] NODE
    stops: Table  # [stop] STOP
    routes: Table  # [route] ROUTE
    route_edges: Table  # edges, for the routes that trips choose among
    edges: Table  # [edge] EDGE
    types: Table  # [type] VEHICLE_TYPE
    departures: Table  # DEPARTURE: every draw of the demand, one after the other


class Data(NamedTuple):
    """Every array has a leading world axis in the engine, and none once a kernel has picked its world."""

    world: Table  # [1] WORLD
    vehicles: Table  # [slot] VEHICLE
    driving: Table  # [slot] uint32: the slots in use, without gaps
    lanes: Table  # [lane] LANE_STATE
    edges: Table  # [edge] EDGE_STATE
    busy: Table  # [junction] uint64: a bit for each lane that may hold a vehicle
    trips: Table  # [trip] TRIP_STATE, by time
    backlog: Table  # [edge] int32
    gates: Table  # [lane] uint32: the lanes at which trips queue
    letters: Table  # [signal] uint8
    lights: Table  # [light] LIGHT_STATE
    phase_s: Table  # [light, phase] float64
    phase_letters: Table  # [phase, signal] uint8
    yielders: Table  # [slot] YIELDER, scratch
    chosen: Table  # [slot] uint32, scratch
