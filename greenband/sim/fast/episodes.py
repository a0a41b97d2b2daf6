"""Filling one world's data for a new episode, and reading its trips at the end."""

from collections.abc import Mapping

import numpy as np

from greenband.scenarios.lights import Program
from greenband.scenarios.scenario import Scenario
from greenband.sim.engine import Episode
from greenband.sim.fast.types import FAR, TRIP_STATE, Data, Model, Table
from greenband.sim.outcome import TRIP

_SPEED_FACTOR_RANGE = (0.2, 2.0)  # SUMO's default bounds


def draw_trips(scenario: Scenario, model: Model, episode: Episode) -> Table:
    """The episode's trips by time, after an unused row 0. The same seed gives the same drivers under any control."""
    random = np.random.default_rng(episode.seed)
    begin_s, end_s = episode.window_s or (scenario.begin_s, scenario.end_s)
    draws = scenario.demand.draws
    draw = episode.seed % len(draws)
    times_s = draws[draw]["time_s"]
    within = np.arange(*np.searchsorted(times_s, [begin_s, end_s]))
    quota = np.floor(np.arange(len(within) + 1) * episode.demand_scale + random.random())
    chosen = np.repeat(within, np.diff(quota).astype(np.intp))
    due_s = times_s[chosen] + episode.departure_jitter_s * random.random(len(chosen))
    order = np.argsort(due_s, kind="stable")[: np.count_nonzero(due_s < end_s)]

    trips = np.zeros(len(order) + 1, dtype=TRIP_STATE)
    trips["entered_s"] = trips["arrived_s"] = FAR
    rows, departures = trips[1:], chosen[order] + sum(map(len, draws[:draw]))
    rows["due_s"], rows["departure"], rows["route"] = due_s[order], departures, model.departures["route"][departures]
    rows["random"] = random.integers(2**32, size=len(rows))
    kinds, given = model.departures["type"][departures], model.departures["speed_factor"][departures]
    drawn = model.types["speed_factor"][kinds] + model.types["speed_deviation"][kinds] * random.normal(size=len(rows))
    rows["speed_factor"] = np.where(given > 0, given, drawn.clip(*_SPEED_FACTOR_RANGE))
    return trips


def load_programs(data: Data, world: int, scenario: Scenario, programs: Mapping[int, Program], begin_s: float) -> None:
    """Start the given lights, by their index, at the place in their cycle that the clock and offset call for."""
    lights = data.lights[world]
    lights["switch_s"] = FAR
    for index, program in programs.items():
        phases, signals = program.cycle(), scenario.lights[index].signals
        durations_s = [phase.duration_s for phase in phases]
        letters = np.frombuffer("".join(phase.state[: len(signals)] for phase in phases).encode(), dtype=np.uint8)
        data.phase_letters[world, : len(phases), signals.start : signals.stop] = letters.reshape(len(phases), -1)
        data.phase_s[world, index, : len(phases)] = durations_s
        cycle_start_s = begin_s - (begin_s - program.offset_s) % sum(durations_s)
        lights[index] = (cycle_start_s, len(phases) - 1, len(phases), signals.start, signals.stop)


def read_trips(model: Model, data: Data, world: int) -> Table:
    """Every trip that has come due, as it stands now."""
    state = data.world[world, 0]
    now_s, trips = state["time_s"], data.trips[world, 1 : state["trips"] + 1]
    driving = data.vehicles[world, : state["slots_used"]]
    driving = driving[driving["lane"] >= 0]
    for field, source in (("time_loss_s", "time_loss_s"), ("waiting_s", "waiting_s"), ("distance_m", "odometer_m")):
        trips[field][driving["trip"] - 1] = driving[source]
    trips = trips[: np.searchsorted(trips["due_s"], now_s)]

    rows, routes = np.zeros(len(trips), dtype=TRIP), model.routes[trips["route"]]
    entered_s = np.minimum(trips["entered_s"], now_s)
    origins = model.lanes["edge"][model.nodes["lane"][routes["first_node"]]]
    rows["origin"] = np.where(trips["entered_s"] < FAR, origins.astype(np.int32), -1)
    rows["destination"] = np.where(trips["arrived_s"] < FAR, routes["destination"].astype(np.int32), -1)
    rows["depart_delay_s"] = entered_s - trips["due_s"]
    rows["duration_s"] = np.minimum(trips["arrived_s"], now_s) - entered_s
    for field in ("time_loss_s", "waiting_s", "distance_m"):
        rows[field] = trips[field]
    return rows
