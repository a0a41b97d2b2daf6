"""Figures and controllers, in a reader's words."""

import math
from typing import NamedTuple

_UNITS = {
    "s": "s",
    "min": "min",
    "m": "m",
    "mps": "m/s",
    "mps2": "m/s²",
    "mps3": "m/s³",
    "g": "g",
    "kg": "kg",
    "share": "%",
}
_SPELLINGS = {"co2": "CO₂", "sumo": "SUMO", "phemlight": "PHEMlight"}
_CONTROLLERS = {
    "idm": "human drivers",
    "plan": "existing plan",
    "plan.add.xml": "new plan",
    "policy.safetensors": "new policy",
    "routes.json": "new routes",
}


class Quantity(NamedTuple):
    words: str
    unit: str

    @property
    def title(self) -> str:
        return capital(self.words) + (f" ({self.unit})" if self.unit else "")

    def bare(self, value: float | None, sign: str = "") -> str:
        return number(None if value is None else value * (100 if self.unit == "%" else 1), sign)

    def of(self, value: float | None) -> str:
        return self.bare(value) + (self.unit if self.unit in ("", "%") else f"\N{NO-BREAK SPACE}{self.unit}")


def quantity(name: str) -> Quantity:
    """`travel_time_s` is travel time, in seconds."""
    stem, _, suffix = name.rpartition("_")
    stem, unit = (stem, _UNITS[suffix]) if stem and suffix in _UNITS else (name, "")
    stem = name if suffix == "share" else stem
    return Quantity(" ".join(_SPELLINGS.get(word, word) for word in stem.split("_")), unit)


def number(value: float | None, sign: str = "") -> str:
    """Three figures or so."""
    if value is None or not math.isfinite(value):
        return "\N{EN DASH}"
    size = abs(value)
    decimals = 0 if size >= 1000 or size == 0 else 1 if size >= 10 else 2 if size >= 1 else 3
    return f"{value:{sign},.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def percent(share: float) -> str:
    return f"{abs(share):.0%}" if abs(share) >= 0.095 else f"{abs(share):.1%}"


def called(controller: str) -> str:
    return capital(_CONTROLLERS[controller]) if controller in _CONTROLLERS else controller


def the(controller: str) -> str:
    return f"the {_CONTROLLERS[controller]}" if controller in _CONTROLLERS else controller


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
