"""What a planner may ask of a network, in a command or in a request. This module is quick to import."""

from pydantic import BaseModel, Field

from greenband.scenarios.transit.folder import MOST_ROUTE_STOPS, MOST_ROUTES

TRANSFER_MIN = 5.0


class Limits(BaseModel):
    routes: int | None = Field(None, ge=1, le=MOST_ROUTES, description="how many, kept lines included")
    min_stops: int | None = Field(None, ge=2, le=MOST_ROUTE_STOPS, description="of each route")
    max_stops: int | None = Field(None, ge=2, le=MOST_ROUTE_STOPS, description="of each route")
    alpha: float = Field(1, ge=0, le=1, description="1 minimises the mean trip, 0 the route time")
    transfer_min: float = Field(TRANSFER_MIN, ge=0, le=600, description="minutes that a transfer costs")
