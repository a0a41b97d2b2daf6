"""Faults in the field: detectors that are dead or miscount, and messages that never arrive."""

from typing import TYPE_CHECKING

import numpy as np
from gymnasium import spaces

from greenband.envs.batch import Observation
from greenband.sim.detectors.readings import EXIT_FULL, STOPPED

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv

_DEATHS, _NOISE, _LOSSES = range(1, 4)  # a random stream for each, so that one fault does not change another


class Faults:
    """They follow from the episode's seed, so every controller meets the same dead detectors."""

    def __init__(self, env: "SignalEnv") -> None:
        self._settings, self._detectors = env.settings, env.detectors
        self._dead_approaches = np.zeros(env.detectors.approaches.shape[:2], np.bool_)
        self._dead_exits = np.zeros(env.detectors.exits.shape[:2], np.bool_)
        self._links = env.neighbours.shape if env.settings.lost_messages else (env.agents, 0)
        self.space = {"delivered": spaces.Box(0, 1, self._links[1:], np.int8)} if self._links[1] else {}
        self._noise = [np.random.default_rng(0)] * env.worlds
        self._losses = self._noise.copy()

    def reset(self, world: int, seed: int) -> None:
        deaths = np.random.default_rng([_DEATHS, seed])
        for dead in (self._dead_approaches[world], self._dead_exits[world]):
            dead[:] = deaths.random(len(dead)) < self._settings.dead_detectors
        self._noise[world], self._losses[world] = (np.random.default_rng([each, seed]) for each in (_NOISE, _LOSSES))

    def spoil_readings(self) -> None:
        if self._settings.detector_noise:
            self._miscount()
        if self._settings.dead_detectors:
            self._silence()

    def deliveries(self) -> Observation:
        """`delivered`, [world, agent, k]: whether this step's message from each neighbour arrives."""
        if not self.space:
            return {}
        chances = np.stack([random.random(self._links) for random in self._losses])
        return {"delivered": (chances >= self._settings.lost_messages).view(np.int8)}

    def _miscount(self) -> None:
        """The error is log-normal, so it has no bias and never hides that a vehicle is there."""
        spread = np.sqrt(np.log1p(self._settings.detector_noise**2))
        for readings in (self._detectors.approaches, self._detectors.exits):
            errors = np.stack([random.standard_normal((readings.shape[1], 1)) for random in self._noise])
            readings *= np.exp(spread * errors - spread**2 / 2)
        fullness = self._detectors.exits[..., EXIT_FULL]
        np.minimum(fullness, 1, out=fullness)

    def _silence(self) -> None:
        """A dead detector counts nothing and places a constant call, or its lane could wait at red for ever."""
        detectors, movements = self._detectors, self._detectors.zones.movements
        detectors.approaches[self._dead_approaches] = 0
        detectors.approaches[self._dead_approaches, STOPPED] = 1
        detectors.exits[self._dead_exits] = 0
        worlds, dead = np.nonzero(self._dead_approaches[:, movements["approach"]])
        detectors.inside[worlds, dead] = 0
        detectors.stopped[worlds, movements["signal"][dead]] = True
