"""Finding stops by the ids that users write."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from greenband.errors import UserError
from greenband.scenarios.transit.city import StopId


def typed_ids(texts: Sequence[str]) -> tuple[StopId, ...]:
    """Numbers, if every id is plainly one, and else the texts."""
    plain = all(re.fullmatch(r"0|[1-9][0-9]{0,14}", text) for text in texts)
    return tuple(map(int, texts)) if plain else tuple(texts)


class StopIndex:
    """An id matches exactly, or else whatever its letter case, spacing and a number's padding, if that is unique."""

    def __init__(self, ids: Sequence[StopId]) -> None:
        self._exact = {str(each): stop for stop, each in enumerate(ids)}
        alike = Counter(map(_loosely, self._exact))
        self._loose = {_loosely(text): stop for text, stop in self._exact.items() if alike[_loosely(text)] == 1}

    def find(self, given: object, where: str) -> int:
        text = str(given)
        stop = self._exact[text] if text in self._exact else self._loose.get(_loosely(text))
        if stop is None:
            raise UserError(f"{where}: the city has no stop {text[:60]!r}")
        return stop


def _loosely(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^0*(\d+)(?:[.,]0{1,2})?$", r"\1", plain)
