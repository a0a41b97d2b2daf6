"""What a signal's letter asks of a driver, and the lights that run their own fixed programs."""

import numpy as np

from greenband.jit import inlined
from greenband.sim.fast.types import FAR, Data, Record

GO, YIELD, YIELD_AMONG_EQUALS, ZIPPER, STOP_SIGN, ALL_WAY_STOP, YELLOW, RED = range(8)
STOP_LINE_GAP_M = 1.0  # kept before a light or a blocked junction
FIXED_LETTERS = "Mm=swZOo"  # the states of links without a light

_RULES = np.full(256, RED, dtype=np.uint8)
for _rule, _letters in enumerate(("GOM", "gom", "=", "Z", "s", "w", "yY")):
    _RULES[list(_letters.encode())] = _rule


@inlined
def rule_at(data: Data, signal: int) -> int:
    return _RULES[data.letters[signal]]


@inlined
def run_programs(data: Data, world: Record, step_s: float) -> None:
    """Show the phase that each program has reached."""
    now_s = world.time_s + 0.999 * step_s  # SUMO makes a change in the step during which it falls due
    if now_s < world.switch_s:
        return
    world.switch_s = FAR
    for index in range(len(data.lights)):
        light = data.lights[index]
        if light.switch_s <= now_s:
            while light.switch_s <= now_s:
                light.phase = light.phase + 1 if light.phase + 1 < light.phases else 0
                light.switch_s += data.phase_s[index, light.phase]
            for signal in range(light.first, light.end):
                data.letters[signal] = data.phase_letters[light.phase, signal]
        world.switch_s = min(world.switch_s, light.switch_s)
