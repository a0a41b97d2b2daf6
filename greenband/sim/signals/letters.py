"""SUMO's signal letters as arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

RED, YELLOW, RED_YELLOW = b"ryu"
STOP, PERMITTED, PROTECTED = range(3)

RIGHT = np.full(256, STOP, dtype=np.int8)  # [letter] the right of way that it gives
RIGHT[list(b"go")] = PERMITTED
RIGHT[list(b"GO")] = PROTECTED


def encode(states: Iterable[str]) -> NDArray[np.uint8]:
    """State strings as [state, signal] ASCII codes, with one letter for yellow."""
    return np.array([list(state.replace("Y", "y").encode()) for state in states], dtype=np.uint8)
