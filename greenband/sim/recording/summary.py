"""One controller's recordings on several seeds, summed up."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def sum_up(by_seed: Mapping[int, Mapping[str, Any]]) -> dict[str, Any]:
    """The mean of each figure over the seeds, and the first film."""
    names = ("vehicles", "total_delay_s", "queue_m", "light_vehicles")
    means = {name: np.mean([each[name] for each in by_seed.values()], axis=0).round(2).tolist() for name in names}
    films = [each["film"] | {"seed": seed} for seed, each in by_seed.items() if "film" in each]
    return means | {"seeds": len(by_seed), "film": next(iter(films), None)}
