"""Vehicle states in, accelerations out."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from greenband.policies.eco.advice import Adviser, Vehicle
from greenband.scenarios.eco.approach import Approach
from greenband.serving.service import Message, Service

MAX_VEHICLES = 10_000

Whole = Annotated[int, Field(ge=0, le=10**6)]


class ApproachState(Message):
    """The road up to a signal that shows green, yellow and red in turn."""

    length_m: float = Field(description="up to the stop line")
    lanes: Whole
    slope: float = Field(description="rise over run")
    limit_mps: float
    inflow_vph: float = Field(description="per lane")
    green_s: Whole
    red_s: Whole
    yellow_s: int | None = Field(None, ge=1, le=10**6, description="by default ITE's, for 1.2 times the limit")


class VehicleState(Message):
    lane: Whole = Field(description="from the kerb, starting at 0")
    distance_m: float = Field(description="from its front to the stop line; negative beyond it")
    speed_mps: float
    accel_mps2: float = 0.0
    equipped: bool = Field(True, description="the others are only neighbours")
    desired_mps: float | None = Field(None, description="by default the limit")


class EcoRequest(Message):
    approach: ApproachState
    cycle_time_s: float = Field(description="the time since the last green began")
    vehicles: list[VehicleState] = Field(max_length=MAX_VEHICLES, fail_fast=True)
    adoption: float | None = Field(None, description="the equipped share of the traffic; by default that of `vehicles`")


class EcoReply(Message):
    accel_mps2: list[float | None] = Field(description="for each vehicle's next second; null if it is not equipped")
    policy: str = Field(description="the start of the policy file's SHA-256")


class EcoService(Service):
    """Send every vehicle on one approach: the safety limit guards only against those that are listed."""

    name, request, reply = "eco", EcoRequest, EcoReply

    def adopt(self, file: Path) -> None:
        trusted = self.product.settings.nominal if "nominal" in self.product.given else None
        self._adviser = Adviser(file, trusted)

    def warm_up(self) -> None:
        self._adviser.advise(Approach(200, 1, 0, 14, 500, 30, 30), 0, [Vehicle(0, 100, 10)])

    def answer(self, work: EcoRequest) -> EcoReply:
        approach = Approach(**work.approach.model_dump(exclude={"yellow_s"}), own_yellow_s=work.approach.yellow_s)
        vehicles = [Vehicle(**dict(each)) for each in work.vehicles]
        advice = self._adviser.advise(approach, work.cycle_time_s, vehicles, work.adoption)
        return EcoReply(accel_mps2=advice, policy=self.policy)
