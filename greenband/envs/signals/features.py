"""The names of the default observation's columns. docs/signals.md says what each one means."""

LANE_FEATURES = (
    "queued",
    "queued_at_front",
    "arriving_in_0s",
    "arriving_in_2s",
    "arriving_in_4s",
    "arriving_in_7s",
    "arriving_in_11s",
    "arriving_in_16s",
    "slowed",
    "upstream_moving",
    "upstream_queued",
    "stalled",
    "blocked",
    "exit_queued",
    "flow",
    "lanes",
    "uncleared",
    "lasting_queue",
    "filled",
)
STAGE_FEATURES = (
    *(f"kept_{name}" for name in LANE_FEATURES),
    *(f"gained_{name}" for name in LANE_FEATURES),
    "current",
    "waiting",
    "overdue",
    "inside_queued",
    "longest_kept_queue",
    "longest_gained_queue",
    "yielding",
    "lost_lanes",
)
JUNCTION_FEATURES = (
    *(f"green_{name}" for name in LANE_FEATURES),
    *(f"red_{name}" for name in LANE_FEATURES),
    "elapsed",
    "inside_queued",
)
