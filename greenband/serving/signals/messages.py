"""The requests and replies of signal control."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from greenband.counting import counted
from greenband.scenarios.limits import MAX_LIGHTS
from greenband.serving.service import Message

MAX_VEHICLES = 100_000

Column = Annotated[list[float | None], Field(max_length=MAX_VEHICLES, fail_fast=True)]
Time = Annotated[float, Field(ge=-1e12, le=1e12)]
Fault = Literal["missing", "stale", "impossible"]


class Vehicles(Message):
    """What the detectors see, as one column for each quantity with one entry for each vehicle."""

    model_config = ConfigDict(allow_inf_nan=True)  # such a value is a detector's fault, not the client's

    lane: list[str] = Field(max_length=MAX_VEHICLES, fail_fast=True, description="SUMO's id; empty if it is parked")
    position_m: Column = Field(description="of its front, from the start of the lane")
    speed_mps: Column
    standing_s: Column = Field(description="the time since it last moved")
    accel_mps2: Column | None = Field(default=None, description="no built-in observation reads this")

    @model_validator(mode="after")
    def _same_lengths(self) -> Self:
        for name, column in self:
            if column is not None and len(column) != len(self.lane):
                raise ValueError(
                    f"{name} has {counted(len(column), 'entry', 'entries')}, and lane has {len(self.lane)}"
                )
        return self


class Readings(Message):
    time_s: Time = Field(description="now, on the clock that the fixed plan's offsets count from")
    vehicles: Vehicles | None = Field(None, description="without it, every junction's readings are missing")
    measured_s: dict[str, Time | None] | None = Field(
        None,
        max_length=MAX_LIGHTS,
        description="by light, when its detectors last reported; those left out are missing. By default all are fresh",
    )
    showing: dict[str, str] = Field(
        {},
        max_length=MAX_LIGHTS,
        description="to take over running lights: what each shows now, from the first request until it is in `lights`",
    )


class SignalRequest(Readings):
    sequence: int = Field(0, ge=0, description="from the last reply; 0 at the start")
    state: str | None = Field(None, description="from the last reply; none at the start")


class Lights(Message):
    time_s: float = Field(description="when the first states begin: not before the last reply's have run out")
    lights: dict[str, list[str]] = Field(description="by light, SUMO's state string for each second of the interval")
    fallback: dict[str, Fault] = Field(description="the lights that are on their fixed plan, and why")


class SignalReply(Lights):
    sequence: int = Field(description="send it back in the next request")
    state: str = Field(description="the signal machine's; send it back in the next request")
    memory_restarted: bool = Field(description="the replica had no history or messages for this client")
    policy: str = Field(description="the start of the policy file's SHA-256")
