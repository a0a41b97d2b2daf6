"""One client's lights: the environment that training and `evaluate` use, fed with that client's readings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.policies.signals.rules import Controller
from greenband.scenarios.scenario import Scenario
from greenband.serving.service import Refused
from greenband.serving.signals.fallback import FixedPlan
from greenband.serving.signals.feed import FedEngine, Screen
from greenband.serving.signals.messages import Lights, Readings
from greenband.sim.engine import Episode
from greenband.sim.signals.timing import LightTiming, light_timing


@dataclass(frozen=True)
class Snapshot:
    """All that keeps the timing rules. The observation's and the controller's memory is not in it."""

    due_s: float  # when the last states that were given out end
    arrays: bytes


class Site:
    """What all the clients of one network share."""

    def __init__(self, scenario: Scenario, settings: SignalSettings) -> None:
        self.scenario, self.lights = scenario, scenario.select_lights(settings.signals)
        self.screen = Screen(scenario, self.lights, settings.decision_s)
        self.timings = [light_timing(scenario.network, light, settings.timing) for light in self.lights]
        self.plans = [FixedPlan(timing) for timing in self.timings]


class Session:
    def __init__(self, site: Site, settings: SignalSettings, make: Callable[[SignalEnv], Controller]) -> None:
        self.env = SignalEnv(
            site.scenario, settings, repeat(Episode(0)), f"{FedEngine.__module__}:FedEngine", rewards=False
        )
        self._site, self.controller = site, make(self.env)
        self._waiting = np.zeros(len(site.lights), np.bool_)  # to be taken over
        self._due_s: float | None = None
        self._since_s = 0  # from the last observation

    def decide(self, readings: Readings) -> Lights:
        """Observe, ask the controller, and let the signal machine turn its requests into states."""
        env, site, seconds = self.env, self._site, self.env.settings.decision_s
        if self._due_s is not None and readings.time_s <= self._due_s - seconds:
            raise Refused(f"time_s: the lights are already set until {self._due_s:.12g}; ask again then")
        vehicles, faults = site.screen(readings)
        cast(FedEngine, env.engine).feed(readings.time_s, vehicles)
        if self._due_s is None:
            step, start_s = env.reset(), readings.time_s
            self._waiting[:] = bool(readings.showing)  # one that is left out may be showing anything
        else:
            step, start_s = env.observe(self._since_s), max(readings.time_s, self._due_s)
        if faults:  # what a blind junction has seen is no history to go by
            step = replace(step, first=step.first | np.isin(np.arange(env.agents), list(faults)))
        requests = np.array(self.controller.act(step))
        for agent in np.flatnonzero(self._waiting).tolist():
            self._take_over(agent, readings.showing.get(site.lights[agent].id, ""))
        for agent in faults:
            stage = env.machine.stage[0, agent]
            requests[0, agent] = site.plans[agent].request(start_s, stage, env.machine.action_mask[0, agent, stage])
            env.detectors.stopped[0, site.lights[agent].signals] = True  # anyone may be waiting
        rows = [row.tobytes().decode() for row in env.show(requests)[0]]
        self._due_s, self._since_s = start_s + seconds, seconds
        states = {
            light.id: [row[light.signals.start : light.signals.stop] for row in rows]
            for light, waiting in zip(site.lights, self._waiting.tolist(), strict=True)
            if not waiting
        }
        fallback = {site.lights[agent].id: fault for agent, fault in sorted(faults.items())}
        return Lights.model_construct(time_s=start_s, lights=states, fallback=fallback)

    def snapshot(self) -> Snapshot:
        return Snapshot(cast(float, self._due_s), b"".join(array.tobytes() for array in self._arrays()))

    def restore(self, snapshot: Snapshot) -> None:
        """Go on from where another session was, with no memory."""
        self.env.reset()
        arrays, machine, start = self._arrays(), self.env.machine, 0
        if len(snapshot.arrays) != sum(array.nbytes for array in arrays):
            raise UserError("state: it belongs to other lights")
        for array in arrays:
            array.flat[:] = np.frombuffer(snapshot.arrays, array.dtype, array.size, start)
            start += array.nbytes
        counts = [len(stages) for stages in machine.stages]
        beyond = (np.maximum(machine.stage, machine.previous_stage) >= counts).any()
        if beyond or min(array.min() for array in arrays) < 0 or machine.elapsed_s.max() > 2**30:
            raise UserError("state: the lights cannot be in it")  # the machine's kernel checks no index
        self._due_s, self._since_s = snapshot.due_s, 0

    def _arrays(self) -> list[NDArray[Any]]:
        machine = [value for value in vars(self.env.machine).values() if isinstance(value, np.ndarray)]
        return [*machine, self.env.shown, self._waiting]

    def _take_over(self, agent: int, showing: str) -> None:
        """Only during a green, which is taken to have just begun, after the change that binds it for longest."""
        machine, timing = self.env.machine, self._site.timings[agent]
        if showing in machine.stages[agent]:
            stage = machine.stages[agent].index(showing)
            before = max(range(len(timing.letters)), key=lambda other: _least_green_s(timing, other, stage))
            machine.stage[0, agent], machine.previous_stage[0, agent] = stage, before
            machine.elapsed_s[0, agent] = len(timing.change(before, stage).letters)
            machine.action_mask[0, agent] = np.arange(self.env.stage_count) == stage
            self._waiting[agent] = False


def _least_green_s(timing: LightTiming, before: int, after: int) -> int:
    change = timing.change(before, after)
    return change.earliest_end_s - len(change.letters)
