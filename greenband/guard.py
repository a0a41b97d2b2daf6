"""Running a class of the user's own, so that its mistakes are named rather than simulated or learned from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.errors import UserError
from greenband.plugins import blaming, load_reference


class Guard:
    """Holds an `instance` of `module:Class`. The keywords are its arguments, in order; their names are for messages."""

    def __init__(self, reference: str, /, **arguments: Any) -> None:
        self.reference = reference
        with blaming(reference, f"{reference}({', '.join(arguments)}) failed"):
            self.instance = load_reference(reference)(*arguments.values())

    def call(self, method: str, *arguments: Any) -> Any:
        with blaming(self.reference, f"{self.reference}.{method} failed"):
            return getattr(self.instance, method)(*arguments)

    def numbers(self, given: Any, what: str, shape: tuple[int, ...]) -> NDArray[Any]:
        """`given` as an array of this shape, all finite."""
        try:
            array = np.asarray(given)
        except (ValueError, TypeError, RuntimeError):  # rows of unequal length, or a tensor with a gradient
            array = np.array(None)
        if array.dtype.kind not in "biuf":
            found = f"values of type {array.dtype.type.__name__}" if array.ndim else described(given)
            raise self.mistake(f"{what} as an array of numbers", found)
        if array.shape != shape:
            raise self.mistake(f"{what} of shape {shape}", f"shape {array.shape}")
        if not (finite := np.isfinite(array)).all():
            raise self.mistake(f"finite {what}", str(array[~finite][0]))
        return array

    def mistake(self, wanted: str, found: str) -> UserError:
        return UserError(f"{self.reference} must give {wanted}, but gave {found}")


def described(given: Any) -> str:
    return "None" if given is None else f"a {type(given).__name__}"
