"""The timing of many lights as the flat tables that the machine's kernel reads."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.limits import check_limit
from greenband.sim.signals.letters import RIGHT, STOP, YELLOW
from greenband.sim.signals.timing import UNLIMITED_S, LightTiming

MAX_STAGES = 63  # a set of stages is one integer

LIGHT = np.dtype(
    [
        ("first_signal", np.int32),
        ("signals", np.int32),
        ("stages", np.int32),
        ("max_red_s", np.int32),
        ("round_s", np.int32),  # bounds the time that it takes to show every stage
    ]
)
SIGNAL = np.dtype(
    [
        ("serving", np.int64),  # a bit for each stage in which it is green
        ("stage", np.int64),  # the one of those that is planned when it has waited long
    ]
)
CHANGE = np.dtype(
    [
        ("first_cell", np.int32),  # its rows of cells: one for each second, then the new stage
        ("length_s", np.int32),
        ("earliest_end_s", np.int32),
        ("latest_end_s", np.int32),
        ("reach_s", np.int32),  # until the new stage stands, by the quickest allowed way
        ("serve_s", np.int32),  # and until it may end
        ("allowed", np.int32),
    ]
)


class Tables(NamedTuple):
    lights: NDArray[np.void]  # [light] LIGHT
    signals: NDArray[np.void]  # [signal] SIGNAL
    changes: NDArray[np.void]  # [light, stage before, stage after] CHANGE
    letters: NDArray[np.uint8]  # [cell]
    calls: NDArray[np.uint8]  # [cell] 0 where nothing waits, 1 where a stopped vehicle does, 2 at a red crossing


def build_tables(timings: Sequence[LightTiming]) -> Tables:
    most_stages = max(len(timing.letters) for timing in timings)
    check_limit(most_stages, MAX_STAGES, "stages at one traffic light")
    lights = np.zeros(len(timings), LIGHT)
    signals = np.zeros(max(timing.light.signals.stop for timing in timings), SIGNAL)
    changes = np.zeros((len(timings), most_stages, most_stages), CHANGE)
    letters, calls, cells = [], [], 0
    for index, timing in enumerate(timings):
        own, count = timing.light.signals, len(timing.letters)
        green = RIGHT[timing.letters] > STOP
        signals["serving"][own] = (1 << np.arange(count, dtype=np.int64)) @ green
        signals["stage"][own] = (green * green.sum(axis=1, keepdims=True)).argmax(axis=0)
        call = green.any(axis=0) * (1 + (timing.light.crossing_m > 0))
        table = changes[index, :count, :count]
        for before, after in product(range(count), repeat=2):
            change = timing.change(before, after)
            rows = np.vstack([change.letters, timing.letters[after]])
            allowed = timing.staging.allowed[before, after]
            table[before, after] = (cells, len(rows) - 1, change.earliest_end_s, change.latest_end_s, 0, 0, allowed)
            letters.append(rows.ravel())
            calls.append((call * ((RIGHT[rows] == STOP) & (rows != YELLOW))).ravel())
            cells += rows.size
        _find_ways(table)
        round_s = table["serve_s"].max(axis=0).sum() + table["serve_s"].max()
        lights[index] = (own.start, len(own), count, timing.max_red_s, round_s)
    return Tables(lights, signals, changes, np.concatenate(letters), np.concatenate(calls).astype(np.uint8))


def _find_ways(table: NDArray[np.void]) -> None:
    """Where a stage may not follow another, go by way of a third."""
    allowed = table["allowed"] > 0
    serve_s, reach_s = (np.where(allowed, table[key], UNLIMITED_S) for key in ("earliest_end_s", "length_s"))
    for key, last_leg_s in (("serve_s", serve_s), ("reach_s", reach_s)):
        table[key] = np.where(allowed, last_leg_s, (serve_s[:, :, None] + last_leg_s).min(axis=1))
