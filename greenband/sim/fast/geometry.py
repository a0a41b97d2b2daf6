"""Where two paths through a junction meet."""

import math

from greenband.jit import inlined, kernel
from greenband.sim.fast.types import MERGE, SPLIT, Table

_APART_M = 2.5  # paths that are further apart than this do not touch
_SAMPLE_M = 0.25


@kernel
def locate_conflicts(
    conflicts: Table, own_lanes: Table, lanes: Table, widths_m: Table, points: Table, first: Table
) -> None:
    """Fill in the conflicts' positions; `at_m` is negative where the paths miss each other.

    A lane's shape is `points[first[lane]:first[lane + 1]]`: rows of x, y and the distance along the lane.
    """
    for index in range(len(conflicts)):
        conflict, own, foe = conflicts[index], own_lanes[index], conflicts[index].foe_lane
        shape, foe_shape = points[first[own] : first[own + 1]], points[first[foe] : first[foe + 1]]
        length_m, foe_length_m = lanes[own].length_m, lanes[foe].length_m
        if conflict.kind in (MERGE, SPLIT):
            shared_m, at_m, foe_at_m = 0.0, 0.0, 0.0
            while shared_m < min(length_m, foe_length_m):
                at_m = shared_m if conflict.kind == SPLIT else length_m - shared_m
                foe_at_m = shared_m if conflict.kind == SPLIT else foe_length_m - shared_m
                (x, y), (foe_x, foe_y) = _point_at(shape, at_m), _point_at(foe_shape, foe_at_m)
                if math.hypot(x - foe_x, y - foe_y) > _APART_M:
                    break
                shared_m += _SAMPLE_M
            conflict.at_m, conflict.foe_at_m = at_m, foe_at_m
        else:
            at_m, foe_at_m, sine = _intersection(shape, foe_shape)
            stretch = 2 / max(sine, 0.2) - 1  # a shallow crossing takes up more of each lane
            conflict.foe_width_m = min(widths_m[own] * stretch, foe_length_m)
            conflict.at_m = max(at_m - 0.5 * min(widths_m[foe] * stretch, length_m), 0.0) if at_m >= 0 else -1.0
            conflict.foe_at_m = max(foe_at_m - 0.5 * conflict.foe_width_m, 0.0)


@inlined
def _point_at(shape: Table, distance_m: float) -> tuple[float, float]:
    end = 1
    while end < len(shape) - 1 and shape[end, 2] < distance_m:
        end += 1
    a, b = shape[end - 1], shape[end]
    share = (distance_m - a[2]) / max(b[2] - a[2], 1e-6)
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@inlined
def _intersection(shape: Table, other: Table) -> tuple[float, float, float]:
    """The last crossing of two lines: the distance along each, and the sine of their angle."""
    for i in range(len(shape) - 2, -1, -1):
        for j in range(len(other) - 1):
            a, b, c, d = shape[i], shape[i + 1], other[j], other[j + 1]
            own_x, own_y, other_x, other_y = b[0] - a[0], b[1] - a[1], d[0] - c[0], d[1] - c[1]
            cross = own_x * other_y - own_y * other_x
            if abs(cross) > 1e-9:
                share = ((c[0] - a[0]) * other_y - (c[1] - a[1]) * other_x) / cross
                other_share = ((c[0] - a[0]) * own_y - (c[1] - a[1]) * own_x) / cross
                if 0 <= share <= 1 and 0 <= other_share <= 1:
                    sine = abs(cross) / (math.hypot(own_x, own_y) * math.hypot(other_x, other_y))
                    return a[2] + share * (b[2] - a[2]), c[2] + other_share * (d[2] - c[2]), sine
    return -1.0, -1.0, 1.0
