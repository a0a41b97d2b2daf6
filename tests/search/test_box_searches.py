"""Annealing and evolution on functions with known minima."""

from dataclasses import replace

import numpy as np
import pytest

from greenband.search.annealing import Annealing, acceptance
from greenband.search.box import Box
from greenband.search.evolution import Evolution

ROUNDS = 120
SEARCHES = {
    "evolution": lambda box: Evolution(box, 12, seed=0, rounds=ROUNDS),
    "annealing": lambda box: Annealing(box, 12, seed=0, rounds=ROUNDS, restarts=1),
}


def run(search, cost, rounds=ROUNDS):
    for _ in range(rounds):
        points = search.ask()
        assert ((points >= 0) & (points <= 1)).all()
        search.tell(cost(points))
    return search.best


@pytest.mark.parametrize("name", SEARCHES)
def test_noise_that_a_round_shares_does_not_hide_the_minimum(name):
    target, noise = np.array([0.1, 0.9, 0.3, 1.0, 0.5, 0.7]), np.random.default_rng(1)
    best = run(
        SEARCHES[name](Box.around([0.5] * 6, 0.15)),
        lambda points: (0.1 + ((points - target) ** 2).sum(axis=1)) * noise.uniform(1, 100),
    )
    assert best == pytest.approx(target, abs=0.05)


@pytest.mark.parametrize("name", SEARCHES)
def test_a_periodic_coordinate_wraps_and_failures_are_avoided(name):
    box = replace(Box.around([0.1], 0.08), periodic=np.array([True]))
    best = run(
        SEARCHES[name](box), lambda x: np.where(abs(x - 0.5) < 0.3, np.inf, 1.01 - np.cos(6.283 * (x - 0.9)))[:, 0]
    )
    assert best == pytest.approx([0.9], abs=0.02)


def test_the_printed_sigmoid_cools_to_a_coin_toss_and_the_working_one_to_descent():
    changes = np.array([-1.0, 1.0])
    assert acceptance(changes, 1.0) == pytest.approx([1 / (1 + np.e**-1), 1 / (1 + np.e)])
    assert acceptance(changes, 1e-3) == pytest.approx([1, 0])
    assert acceptance(changes, 1e-3, as_printed=True) == pytest.approx([0.5, 0.5], abs=1e-3)


def test_each_group_follows_the_majority_of_its_own_metrics():
    def metrics(points):
        """Two metrics want the first coordinate low and the second high. The third, far larger, wants the reverse."""
        wanted = 1 + np.abs(points - [0, 1])
        return np.stack([wanted, wanted, 1000 * (3 - wanted)], axis=-1)

    assert run(Annealing(Box.around([0.5, 0.5]), 3, seed=0, rounds=ROUNDS), metrics) == pytest.approx([0, 1], abs=0.02)
