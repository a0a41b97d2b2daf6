"""Summaries of noisy results that a few bad seeds do not sway, with honest intervals."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 4000


def interquartile_mean(values: ArrayLike) -> float:
    """The mean of what is left without the lowest quarter and the highest."""
    ordered = np.sort(np.ravel(values))
    cut = len(ordered) // 4
    return float(ordered[cut : len(ordered) - cut].mean())


def bootstrap_interval(values: ArrayLike) -> tuple[float, float] | None:
    """A 95% interval for the mean of [seed] or [repeat, seed] values. One value has none.

    Repeats and seeds are both resampled, since every repeat is scored on the same seeds. Plain percentiles are too
    narrow for small samples, so they are moved outwards by Student's t (Hesterberg's expanded interval).
    """
    from scipy.special import ndtr, stdtrit  # slow to import, and `list` comes through here

    table = np.atleast_2d(np.asarray(values, float))
    if table.size < 2:
        return None
    random = np.random.default_rng(0)

    def counts(values: int, resamples: int) -> NDArray[np.int64]:
        return random.multinomial(values, np.full(values, 1 / values), resamples)

    blocks = np.array_split(counts(len(table), _RESAMPLES), min(1 + table.shape[1] // 100, _RESAMPLES))  # bounds memory
    sums = [(repeats @ table * counts(table.shape[1], len(repeats))).sum(axis=1) for repeats in blocks]
    means = np.concatenate(sums) / table.size
    size = min(count for count in table.shape if count > 1)
    tail = ndtr(np.sqrt(size / (size - 1)) * stdtrit(size - 1, 0.025))
    low, high = np.quantile(means, [tail, 1 - tail])
    return float(low), float(high)


def ratio_interval(after: NDArray[np.float64], before: NDArray[np.float64]) -> tuple[float, float] | None:
    """The same for the change in a total, as a share, from the totals of paired parts that differ in size."""
    share = after.mean() / before.mean() - 1
    return bootstrap_interval(share + (after - (1 + share) * before) / before.mean())  # their mean moves as it does
