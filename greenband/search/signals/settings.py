"""The settings of a search for a fixed-time plan."""

from typing import Annotated

from pydantic import BaseModel, Field

from greenband.scenarios.limits import MAX_DURATION_S

Seconds = Annotated[int, Field(ge=1, le=MAX_DURATION_S)]


class PlanRules(BaseModel):
    """What the engineer asks of the plan, beyond the timing rules."""

    common_cycle: bool = Field(False, description="all lights share one cycle; else only those that gain by it")
    min_cycle_s: int | None = Field(None, ge=10, le=600, description="by default, as short as the timing rules allow")
    max_cycle_s: int | None = Field(None, ge=10, le=600, description="by default 120, or the longest that lights need")
    min_green_s: Seconds | dict[str, Seconds | list[Seconds]] | None = Field(
        None, description="pedestrian minimums: for every green, or by light id, for each of its greens or as a list"
    )
    own_clearances: bool = Field(False, description="keep approved yellows and all-reds where the rules ask for more")
    reorder: bool = Field(False, description="the order of the stages may change")
