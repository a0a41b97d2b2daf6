"""Summaries of noisy results that a few bad seeds do not sway, with honest intervals."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 4000


def interquartile_mean(values: ArrayLike) -> float:
    """The mean of what is left without the lowest quarter and the highest."""
    ordered = np.sort(np.ravel(values))
    cut = len(ordered) // 4
    return float(ordered[cut : len(ordered) - cut].mean())


def bootstrap_interval(values: ArrayLike) -> tuple[float, float] | None:
    """A 95% interval for the mean of [seed] or [repeat, seed] values. One value has none.

    Repeats and seeds are both resampled, since every repeat is scored on the same seeds.
    """
    table = np.atleast_2d(np.asarray(values, float))
    if table.size < 2:
        return None
    random = np.random.default_rng(0)
    means = np.empty(_RESAMPLES)
    for draw in range(_RESAMPLES):
        repeats, seeds = (np.bincount(random.integers(count, size=count), minlength=count) for count in table.shape)
        means[draw] = repeats @ table @ seeds / table.size
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)
