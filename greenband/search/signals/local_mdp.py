"""Estimate each light's local MDP from simulation, and solve it."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from greenband.envs.signals.env import SignalEnv
from greenband.policies.signals.local_mdp import LocalStates, Table, look_up
from greenband.search.policy_iteration import solve
from greenband.sim.detectors.readings import INSIDE_FLOW

_DISCOUNT_PER_S = 0.98
_RANDOM_GREEN_S = (8, 50)
_EXPLORING, _MEMORY, _LEAST_COUNT = 0.15, 0.7, 4


class LocalMdp:
    """The reward is the light's throughput.

    What a stage yields depends on the queues, which the state omits and the policy shapes. So the model is estimated
    again under each new policy, and old counts fade. `as_printed`, all counts come from random switching.
    """

    def __init__(self, as_printed: bool) -> None:
        self.best: Table = np.zeros((0, 2), dtype=np.int64)
        self._as_printed = as_printed
        self._transitions = np.zeros((3, 0), dtype=np.int64)  # state, action and next state
        self._totals = np.zeros((2, 0))  # how often each was seen, and the sum of its rewards

    def improve(self, env: SignalEnv, random: np.random.Generator) -> None:
        """Play one episode in every world of `env`, and solve the model that all counts so far give."""
        transitions, rewards = self._play(env, random)
        transitions = np.hstack([self._transitions, transitions])
        totals = np.hstack([self._totals * (1 if self._as_printed else _MEMORY), [np.ones(len(rewards)), rewards]])
        states, numbers = np.unique(transitions[[0, 2]], return_inverse=True)
        rows, columns = numbers.reshape(2, -1)
        shape = len(states) * env.stage_count, len(states)
        # As the two parts of a complex number, counts and rewards are summed in one pass.
        model = coo_array(
            (totals[0] + 1j * totals[1], (rows * env.stage_count + transitions[1], columns)), shape
        ).tocsr()
        merged = model.tocoo()
        before, action = np.divmod(merged.row, env.stage_count)
        self._transitions = np.stack([states[before], action, states[merged.col]])
        self._totals = np.stack([merged.data.real, merged.data.imag])

        earned = model.sum(axis=1).imag.reshape(len(states), -1)
        discount = _DISCOUNT_PER_S**env.settings.decision_s
        policy = solve(model.real, earned, discount, 1 if self._as_printed else _LEAST_COUNT)
        self.best = np.asfortranarray(np.column_stack([states, policy])[policy >= 0])

    def _play(self, env: SignalEnv, random: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        machine, zones, local = env.machine, env.detectors.zones, LocalStates(env, self._as_printed)
        stage_counts = np.array([len(stages) for stages in machine.stages])
        bounds = zones.first_movement[zones.first_approach]
        exploring = 1.0 if self._as_printed or not len(self.best) else _EXPLORING
        step, transitions, rewards = env.reset(), [], []
        states, fresh = local.read(), np.ones(machine.stage.shape, dtype=np.bool_)
        green_s, then = np.zeros((2, *fresh.shape), dtype=np.int64)  # a green of 0 s follows the policy
        while not step.done.all():
            draws = random.random((3, *fresh.shape))
            green_s[fresh] = (np.interp(draws[0], (0, 1), _RANDOM_GREEN_S) * (draws[1] < exploring))[fresh]
            then[fresh] = ((machine.stage + 1 + draws[2] * (stage_counts - 1)) % stage_counts)[fresh]
            tried = np.where(machine.elapsed_s >= green_s, then, machine.stage)
            before, running = machine.stage.copy(), ~step.done
            step = env.step(np.where(green_s > 0, tried, look_up(self.best, states, env)))
            passed = np.pad(env.detectors.inside[..., INSIDE_FLOW].cumsum(axis=1), ((0, 0), (1, 0)))
            transitions.append(np.stack([states, machine.stage, states := local.read()])[:, running].reshape(3, -1))
            rewards.append(np.diff(passed[:, bounds])[running].ravel())
            fresh = machine.stage != before
        return np.hstack(transitions), np.concatenate(rewards)
