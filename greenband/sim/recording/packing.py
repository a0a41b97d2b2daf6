"""Arrays as text that a browser can unpack."""

import base64
import zlib

import numpy as np
from numpy.typing import ArrayLike


def pack(values: ArrayLike) -> str:
    """Whole numbers, each as its difference from the one before: little-endian int32, deflated, in base 64."""
    steps = np.diff(np.rint(np.ravel(values)), prepend=0).astype("<i4")
    return base64.b64encode(zlib.compress(steps.tobytes(), 4)).decode()
