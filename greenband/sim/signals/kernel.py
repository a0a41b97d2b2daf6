"""The state machine's steps, compiled. `Tables` says what the rules are; these functions keep to them."""

from typing import Any

from greenband.jit import inlined, kernel

Array = Any  # NumPy's annotations do not describe records inside Numba

_AMPLE_S = 2**30


@kernel
def advance_lights(
    lights: Array,
    signals: Array,
    changes: Array,
    letters: Array,
    calls: Array,
    stage: Array,
    previous_stage: Array,
    elapsed_s: Array,
    waited_s: Array,
    action_mask: Array,
    requests: Array,
    stopped: Array,
    shown: Array,
) -> None:
    worlds, seconds, _ = shown.shape
    for world in range(worlds):
        for index in range(len(lights)):
            light, ways, mask = lights[index], changes[index], action_mask[world, index]
            own = slice(light.first_signal, light.first_signal + light.signals)
            own_signals, waits_s, own_stopped = signals[own], waited_s[world, own], stopped[world, own]
            now, before, clock_s = stage[world, index], previous_stage[world, index], elapsed_s[world, index]
            request = requests[world, index]
            for second in range(seconds):
                target = request if 0 <= request < light.stages and mask[request] else now
                if not mask[target]:  # the rules end this stage, and the request with it
                    target = request = _most_needed(light, own_signals, ways, waits_s, now, mask)
                if target != now:
                    before, now, clock_s = now, target, 0
                change = ways[before, now]
                row = change.first_cell + min(clock_s, change.length_s) * light.signals
                cells = slice(row, row + light.signals)
                longest_s = _show(
                    letters[cells], calls[cells], own_stopped, seconds, waits_s, shown[world, second, own]
                )
                clock_s += 1
                _permit(light, own_signals, ways, waits_s, longest_s, change, now, clock_s, mask)
            stage[world, index], previous_stage[world, index], elapsed_s[world, index] = now, before, clock_s


@inlined
def _show(letters: Array, calls: Array, stopped: Array, unseen_s: int, waits_s: Array, shown: Array) -> int:
    """Show one second, and return the longest wait. A new wait may have begun just after the last reading."""
    longest_s = 0
    for signal in range(len(letters)):
        shown[signal] = letters[signal]
        wait_s = (max(waits_s[signal], unseen_s) + 1) * (calls[signal] + stopped[signal] >= 2)
        waits_s[signal] = wait_s
        longest_s = max(longest_s, wait_s)
    return longest_s


@inlined
def _permit(
    light: Any,
    signals: Array,
    ways: Array,
    waits_s: Array,
    longest_s: int,
    change: Any,
    now: int,
    clock_s: int,
    mask: Array,
) -> None:
    """Work out which stages may be asked for next."""
    free = clock_s >= change.earliest_end_s
    for other in range(light.stages):
        mask[other] = other == now or (free and ways[now, other].allowed > 0)
    if not free or longest_s == 0:
        return
    if clock_s >= change.latest_end_s:
        wanted = 0
        for signal in range(light.signals):
            wanted |= signals[signal].serving * (waits_s[signal] > 0)
        reachable = False
        for other in range(light.stages):
            reachable |= mask[other] and wanted >> other & 1 > 0
        for other in range(light.stages):
            mask[other] &= other != now and (wanted >> other & 1 > 0 or not reachable)
    if longest_s + light.round_s > light.max_red_s:
        best, best_slack_s = now, -_AMPLE_S
        for other in range(light.stages):
            if mask[other]:
                slack_s = _slack_s(light, signals, ways, waits_s, now, other)
                mask[other] = slack_s >= 0
                if slack_s > best_slack_s:
                    best, best_slack_s = other, slack_s
        mask[best] = True


@kernel
def _most_needed(light: Any, signals: Array, ways: Array, waits_s: Array, now: int, mask: Array) -> int:
    best, best_slack_s = now, -_AMPLE_S
    for other in range(light.stages):
        slack_s = _slack_s(light, signals, ways, waits_s, now, other)
        if mask[other] and slack_s > best_slack_s:
            best, best_slack_s = other, slack_s
    return best


@kernel
def _slack_s(light: Any, signals: Array, ways: Array, waits_s: Array, now: int, first: int) -> int:
    """By how much every wait stays under the maximum red, if `first` comes next and then the longest waits in turn."""
    way = ways[now, first]
    time_s, at, visited, slack_s = (1 if first == now else way.serve_s), first, 1 << first, _AMPLE_S
    for signal in range(light.signals):
        if waits_s[signal] > 0 and signals[signal].serving & visited:
            slack_s = min(slack_s, light.max_red_s - waits_s[signal] - way.reach_s)
    while True:
        wait_s, stage = 0, 0
        for signal in range(light.signals):
            if waits_s[signal] > wait_s and not signals[signal].serving & visited:
                wait_s, stage = waits_s[signal], signals[signal].stage
        if wait_s == 0:
            return slack_s
        slack_s = min(slack_s, light.max_red_s - wait_s - time_s - ways[at, stage].reach_s)
        time_s, at, visited = time_s + ways[at, stage].serve_s, stage, visited | 1 << stage
