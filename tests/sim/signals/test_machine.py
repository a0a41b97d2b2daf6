"""Sequences that can be worked out by hand."""

from dataclasses import replace
from itertools import groupby, permutations

import numpy as np
import pytest

from greenband.scenarios.lights import Phase
from greenband.sim.signals.cycle import actuated_program
from greenband.sim.signals.machine import SignalMachine
from greenband.sim.signals.timing import light_timing
from tests.sim.signals import checker
from tests.sim.signals.shapes import generate, with_phases

# Signals 0-2 are north's right, straight and left; then east, south and west.
NORTH_SOUTH, EAST_WEST, NORTH, RED = "GGgrrrGGgrrr", "rrrGGgrrrGGg", "GGGrrrrrrrrr", "r" * 12


def yellow(state):
    return state.replace("G", "y").replace("g", "y")


def machine_of(phases, timing="safe", shape="two stages", worlds=1):
    network, (light,) = generate(shape)
    return SignalMachine(network, [with_phases(light, phases) if phases else light], timing, worlds)


def two_stages(yellow_s=4, red_s=2, **bounds):
    return [
        phase
        for state in (NORTH_SOUTH, EAST_WEST)
        for phase in (Phase(state, 30, **bounds), Phase(yellow(state), yellow_s), Phase(RED, red_s))
        if phase.duration_s
    ]


def show(machine, request, seconds, stopped=()):
    """What one light shows, as states and their seconds."""
    flags = np.isin(np.arange(machine.waited_s.shape[1]), stopped)[None]
    rows = [machine.advance([[request]], flags, 1)[0, 0].tobytes().decode() for _ in range(seconds)]
    return [(state, len(list(run))) for state, run in groupby(rows)]


def test_the_programs_own_minimum_yellow_and_all_red_are_kept():
    shown = show(machine_of(two_stages(min_s=9)), 1, 20)
    assert shown == [(NORTH_SOUTH, 9), (yellow(NORTH_SOUTH), 4), (RED, 2), (EAST_WEST, 5)]


def test_resco_has_seven_seconds_of_green_three_of_yellow_and_no_maxima():
    shown = show(machine_of(two_stages(min_s=9), "resco"), 1, 500, stopped=[1])
    assert shown == [(NORTH_SOUTH, 7), (yellow(NORTH_SOUTH), 3), (EAST_WEST, 490)]


def test_missing_clearances_come_from_the_formulas():
    # At 13.9 m/s, yellow is 1 + 13.9 / 6.1 = 3.3 s. A left turn of 14 m clears in (14 + 6.1) / 8.9 - 1 = 1.3 s,
    # and the right turns, which only meet the straight movements, need not wait for it.
    shown = show(machine_of(two_stages(yellow_s=0, red_s=0)), 1, 12)
    assert shown == [(NORTH_SOUTH, 5), (yellow(NORTH_SOUTH), 4), (RED, 1), ("rrrGrrrrrGrr", 1), (EAST_WEST, 1)]


@pytest.mark.parametrize(("max_s", "green_s"), [(None, 60), (25, 25)])
def test_maximum_green_holds_only_against_waiting_traffic(max_s, green_s):
    assert show(machine_of(two_stages(max_s=max_s)), 0, 300, stopped=[1]) == [(NORTH_SOUTH, 300)]
    assert show(machine_of(two_stages(max_s=max_s)), 0, 300, stopped=[4])[0] == (NORTH_SOUTH, green_s)


def test_a_waiting_movement_is_served_late_but_in_time_and_an_empty_one_never():
    for stopped, served in [([4], True), ([], False)]:
        machine = machine_of(None, shape="left lanes")
        shown = [each for turn in range(10) for each in show(machine, turn % 2, 20, stopped)]
        red_s = np.cumsum([seconds for _, seconds in shown])[[state[4] == "G" for state, _ in shown]]
        assert (110 <= red_s[0] - 5 <= 120) if served else not len(red_s)


def test_oncoming_traffic_stops_with_a_permitted_left_turn():
    phases = [*two_stages(), Phase(NORTH, 10), Phase(yellow(NORTH), 4), Phase(RED, 2)]
    shown = show(machine_of(phases), 2, 20)
    assert shown[1] == (yellow(NORTH_SOUTH), 4)  # south's left turn must not meet a north that stays green
    assert shown[-1][0] == NORTH


def test_repeated_states_are_one_stage_and_clearances_none():
    overlap, bounded = "Grrrrrrrrrrr", Phase(NORTH_SOUTH, 4, min_s=4, max_s=10)
    east = "GrrGGgrrrGGg"
    phases = [
        bounded,
        bounded,
        Phase("Gyyrrryyyrrr", 3),
        Phase(overlap, 2),
        Phase(east, 20),
        Phase(overlap, 8),
        bounded,
    ]
    network, (light,) = generate("two stages")
    timing = light_timing(network, with_phases(light, phases), "safe")
    assert [stage.state for stage in timing.staging.stages] == [NORTH_SOUTH, east]
    assert (timing.min_green_s, timing.max_green_s) == ((12, 5), (30, 60))


def test_signals_that_start_a_second_apart_make_one_stage():
    starts = ["rrruurrrrrrr", "rrrGGurrrrrr", "rrrGGgrrrrrr", "rrrGGgrrruuu", EAST_WEST]
    phases = two_stages()
    phases[3:4] = [Phase(state, 1) for state in starts]
    assert machine_of(phases).stages == ((NORTH_SOUTH, EAST_WEST),)


def test_a_crossing_gets_its_walk_and_clearance_without_being_asked():
    shown = show(machine_of(None, shape="crossings"), 0, 200)
    walk_s = 13  # 7 + 6.4 / 1.07
    assert shown[1:3] == [("gGgrrrgGgrrrrrrr", 5), ("yyyrrryyyrrrrrrr", 3)]
    assert ("rrrgGgrrrgGgGrGr", walk_s) in shown


def test_a_permitted_turn_does_not_start_before_those_it_yields_to():
    network, lights = generate("random, with crossings")
    for light in lights[:6]:
        timing = light_timing(network, light, "safe")
        for before, after in permutations(range(len(timing.letters)), 2):
            rows = np.vstack([timing.letters[before], timing.change(before, after).letters, timing.letters[after]])
            letters = rows.view("S1").astype(str)
            green = checker.is_green(letters)
            turns, others = ~green[0] & (letters[-1] == "g"), ~green[0] & green[-1]
            assert not (light.yields & ((green & turns).T @ (~green & others))).any()


def test_red_yellow_comes_before_green():
    assert show(machine_of(None, shape="with red yellow"), 2, 14)[-2:] == [("rrruuurrruuu", 2), (EAST_WEST, 2)]


def test_nema_rings_only_move_forward_between_barriers():
    machine = machine_of(None, shape="NEMA")
    assert len(machine.stages[0]) == 8
    show(machine, machine.stages[0].index(NORTH_SOUTH), 30)
    allowed = {state for state, flag in zip(machine.stages[0], machine.action_mask[0, 0], strict=True) if flag}
    assert allowed == {NORTH_SOUTH, "rrrrrGrrrrrG", "rrrGGGrrrrrr", "rrrrrrrrrGGG", EAST_WEST}


def test_worlds_reset_alone_and_long_steps_equal_short_ones():
    machine, stopped = machine_of(two_stages(), worlds=2), np.zeros((2, 12), dtype=bool)
    first = machine.advance([[1], [1]], stopped, 20)
    machine.reset(0)
    again = np.concatenate([machine.advance([[1], [1]], stopped, 1) for _ in range(20)], axis=1)
    assert (again[0] == first[0]).all()
    assert {row.tobytes().decode() for row in again[1]} == {EAST_WEST}


def test_requests_out_of_range_are_ignored_and_wrong_shapes_refused():
    machine = machine_of(two_stages())
    assert show(machine, 7, 9) == show(machine, -1, 9) == [(NORTH_SOUTH, 9)]
    with pytest.raises(ValueError, match="do not fit"):
        machine.advance([[0]], np.zeros((1, 3), dtype=bool), 1)


def test_an_actuated_program_keeps_the_maximum_red_when_every_green_runs_out():
    network, (light,) = generate("left lanes")
    program = actuated_program(light_timing(network, light, "safe"))
    longest = replace(program, phases=[replace(p, duration_s=p.max_s or p.duration_s) for p in program.phases])
    reds_s = [end - start for column in checker.own_seconds(longest).T for start, end in checker.runs(column == "r")]
    assert 90 < max(reds_s) <= 120
