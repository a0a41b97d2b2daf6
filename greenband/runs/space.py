"""The values that a study tries for one setting."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Dimension(BaseModel):
    """Exactly one of the fields is given. Ranges include both ends."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    grid: list[Any] | None = Field(None, min_length=1)
    choice: list[Any] | None = Field(None, min_length=1)
    uniform: tuple[float, float] | None = None
    loguniform: tuple[float, float] | None = None
    randint: tuple[int, int] | None = None

    @model_validator(mode="before")
    @classmethod
    def _list_is_a_grid(cls, given: Any) -> Any:
        return {"grid": given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError(f"give exactly one of {', '.join(type(self).model_fields)}")
        if self.bounds and self.bounds[0] >= self.bounds[1]:
            raise ValueError("a range goes from low to high")
        if self.loguniform and self.loguniform[0] <= 0:
            raise ValueError("a loguniform range is above zero")
        return self

    @property
    def options(self) -> list[Any] | None:
        return self.grid or self.choice

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.uniform or self.loguniform or self.randint

    @property
    def examples(self) -> list[Any]:
        """The values to check before any trial starts: every option, or both ends."""
        return self.options or list(self.bounds or ())

    def at(self, fraction: float) -> Any:
        """The value that lies this far along the dimension, from 0 to 1."""
        if self.uniform:
            low, high = self.uniform
            return min(low + fraction * (high - low), high)
        if self.loguniform:
            low, high = self.loguniform
            return min(low * (high / low) ** fraction, high)
        values = range(self.randint[0], self.randint[1] + 1) if self.randint else self.examples
        return values[min(int(fraction * len(values)), len(values) - 1)]
