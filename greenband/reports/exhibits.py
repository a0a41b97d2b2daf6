"""What a job can put on the report. Exhibits are plain data, so the page can be drawn again without the scenario."""

import base64
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field


class Series(BaseModel):
    """Series of one name share a colour and an entry in the legend."""

    name: str
    x: list[float | None]
    y: list[float | None]  # NaN or None breaks a line, so one series can hold many trajectories
    style: Literal["line", "thin", "thick", "points", "marked"] = "line"  # `marked` is a line with its points
    colour: Literal["red", "yellow", "green", "grey"] | None = None  # by default the next of the palette
    low: list[float] = []  # an interval around each y
    high: list[float] = []


class Chart(BaseModel):
    """Charts stand two to a row."""

    kind: Literal["chart"] = "chart"
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    note: str = ""


class Table(BaseModel):
    kind: Literal["table"] = "table"
    title: str
    header: list[str]
    rows: list[list[str | int | float | None]]
    note: str = ""


class Picture(BaseModel):
    kind: Literal["picture"] = "picture"
    title: str
    png: str  # in base 64
    note: str = ""

    @classmethod
    def of(cls, title: str, file: Path) -> Self:
        return cls(title=title, png=base64.b64encode(file.read_bytes()).decode())


class Streets(BaseModel):
    """The replay, the map of delay, the time-space diagram and the movements. See `sim.recording`."""

    kind: Literal["streets"] = "streets"
    layout: dict[str, Any]
    controllers: dict[str, dict[str, Any]]


Exhibit = Annotated[Chart | Table | Picture | Streets, Field(discriminator="kind")]
