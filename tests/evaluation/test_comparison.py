import numpy as np
import pytest

from greenband.evaluation.comparison import compare
from greenband.evaluation.statistics import bootstrap_interval, interquartile_mean
from greenband.reports.tables import comparison_table


def rows(controller, delays):
    return [
        {"controller": controller, "engine": "sumo", "seed": seed, "delay_s": delay, "gridlock": delay > 500}
        for seed, delay in enumerate(delays)
    ]


def test_the_interquartile_mean_drops_a_quarter_at_each_end():
    assert interquartile_mean([1000, 3, 4, 0, 5, 6, 900, 1]) == 4.5
    assert interquartile_mean([7]) == 7


def test_intervals_of_ten_seeds_cover_the_truth_95_times_in_100():
    samples = np.random.default_rng(1).normal(size=(400, 10))
    covered = [low < 0 < high for low, high in map(bootstrap_interval, samples)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_pairing_by_seed_removes_the_noise_that_controllers_share():
    better = rows("better", [8, 48, 98, 28])[::-1]
    _, standing = compare(rows("plan", [10, 50, 100, 30]) + better, "delay_s")
    assert (standing.difference, standing.interval) == (-2, (-2, -2))


def test_one_gridlock_shows_though_the_interquartile_mean_hides_it():
    standings = compare(rows("plan", [20] * 4) + rows("risky", [10, 10, 10, 1010]), "delay_s")
    line = comparison_table(standings, "delay_s", ["gridlock", "absent"]).splitlines()[2].split()
    assert line[:3] == ["risky", "10.00", "+240.00"]
    assert line[-2:] == ["1010.00", "1/4"]


def test_a_column_has_the_same_decimals_throughout():
    scored = [
        {"controller": name, "seed": 0, "cost": cost, "time_s": time_s, "vehicles": 70}
        for name, cost, time_s in (("a", 0.496, 106.0), ("b", 0.504, 85.35))
    ]
    lines = comparison_table(compare(scored, "cost"), "cost", ["time_s", "vehicles"]).splitlines()[1:]
    assert [" ".join(line.split()) for line in lines] == ["a 0.496 106.00 70", "b 0.504 +0.008 85.35 70"]


def test_a_pool_counts_the_spread_between_repeats():
    scored = rows("plan", [20] * 8) + rows("a", [10] * 8) + rows("b", [14] * 8) + rows("c", [18] * 8)
    pooled = compare(scored, "delay_s", {"all": ["a", "b", "c"]})[-1]
    assert (pooled.difference, pooled.interval) == (-6, (-10, -2))


def test_one_seed_has_no_interval():
    assert compare(rows("plan", [20]) + rows("other", [10]), "delay_s")[1].interval is None
