"""What the planner asks for: a city, limits on the routes, and the trade between passengers and operator."""

from dataclasses import dataclass, field

from greenband.counting import counted
from greenband.scenarios.transit.city import City, Routes
from greenband.scenarios.transit.settings import TRANSFER_MIN


@dataclass(frozen=True, eq=False)
class Task:
    city: City
    routes: int  # kept lines included
    min_stops: int
    max_stops: int
    alpha: float = 1.0  # 1 weighs only the passengers' time, 0 only the operator's
    transfer_min: float = TRANSFER_MIN
    keep: Routes = field(default_factory=list)  # lines that must stay as they are
    start: Routes = field(default_factory=list)  # other lines to begin from

    @property
    def in_words(self) -> str:
        return f"{counted(self.routes, 'route')} of {self.min_stops} to {self.max_stops} stops"

    def cost(self, mean_trip_min: float, route_time_min: float, routes: int | None = None) -> float:
        """The two times, each scaled by the city's longest shortest drive, and weighted by alpha."""
        weighted_min = self.alpha * mean_trip_min + (1 - self.alpha) * 2 * route_time_min / (routes or self.routes)
        return weighted_min / self.city.longest_drive_min
