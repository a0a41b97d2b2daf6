"""One network being built: the state of the MDP, with its observation and its cost."""

import numpy as np
from gymnasium import spaces

from greenband.envs.transit.extensions import Builder, describe_extensions
from greenband.envs.transit.site import NEIGHBOURS, PATH_FEATURES, ROAD_FEATURES, ROUTE_FEATURES, STOP_FEATURES, Site
from greenband.envs.transit.survey import describe_stops, new_survey, take_survey
from greenband.scenarios.transit.city import Routes
from greenband.sim.transit.score import pack_routes, unpack_routes

_COST_OF_FAULT = 0.1  # of each missing link, and of each stop that a route lacks


def observation_space(stop_count: int) -> spaces.Dict:
    def features(*shape: int) -> spaces.Box:
        return spaces.Box(-100, 100, shape, np.float32)

    return spaces.Dict(
        stops=features(stop_count, STOP_FEATURES),
        neighbours=spaces.Box(0, stop_count - 1, (stop_count, NEIGHBOURS), np.int64),
        roads=features(stop_count, NEIGHBOURS, ROAD_FEATURES),
        on_route=features(stop_count),
        route=features(ROUTE_FEATURES),
        paths=features(2 * stop_count, PATH_FEATURES),
        action_mask=spaces.MultiBinary(2 * stop_count + 1),
    )


def blank_observations(stop_count: int, *batch: int) -> dict[str, np.ndarray]:
    return {name: np.zeros(batch + (box.shape or ()), box.dtype) for name, box in observation_space(stop_count).items()}


class Construction:
    """With n stops, action t < n extends the route's tail to stop t, n + t extends its head, and 2n halts it.

    The observation is written into the given arrays. Its `stops` and `roads` change only when a route is finished.
    """

    def __init__(self, site: Site, observation: dict[str, np.ndarray]) -> None:
        self.site, self._seen = site, observation
        task, count, width = site.task, site.task.city.stop_count, site.problem.max_stops
        self._survey = new_survey(count)
        scratch = np.zeros(width, np.int32), np.zeros((2, count, 6), np.float32), np.zeros(width, np.float32)
        self._builder = Builder(site.link, site.drive, site.outward, *scratch)
        self._weights = np.array([task.alpha, (1 - task.alpha) * 2 / task.routes, task.routes])
        observation["neighbours"][:] = site.neighbours
        self.route: list[int] = []
        self.cost = 0.0  # of the finished routes, with their faults

    @property
    def done(self) -> bool:
        return self._finished == len(self.lengths)

    @property
    def routes(self) -> Routes:
        return unpack_routes(self.stops, self.lengths)[: self._finished]

    def begin(self, routes: Routes) -> None:
        """Build on from these routes."""
        self.stops, self.lengths = pack_routes(routes, self.site.task.routes, self.site.problem.max_stops)
        self._finished = len(routes)
        self._next_route()

    def act(self, action: int) -> None:
        """An action that the mask forbids halts the route."""
        if action < len(self._seen["paths"]) and self._seen["action_mask"][action]:
            self.extend(action)
            if self._seen["action_mask"][:-1].any():
                return
        self.stops[self._finished, : len(self.route)], self.lengths[self._finished] = self.route, len(self.route)
        self._finished += 1
        self._next_route()

    def extend(self, action: int) -> None:
        at_head, stop = divmod(action, len(self.site.link))
        added, route = [stop], self.route
        if route:
            end = route[0] if at_head else route[-1]
            toward = self.site.problem.toward[end]
            while toward[added[-1]] != end:
                added.append(int(toward[added[-1]]))
        self.route = added + route if at_head else route + added[::-1]
        self._observe_route()

    def _next_route(self) -> None:
        site, seen, problem = self.site, self._seen, self.site.problem
        figures = take_survey(site.link, problem.share, site.boarding, self.stops, self.lengths, self._survey)
        self._gaps = figures[2] - problem.districts
        short = np.maximum(problem.min_stops - self.lengths[: self._finished], 0).sum()
        faults = self._gaps + short + (self._gaps > 0)
        self.cost = self._weights[0] * figures[0] + self._weights[1] * figures[1] + _COST_OF_FAULT * faults
        arrays = site.link, site.drive, problem.share, site.neighbours
        describe_stops(*arrays, site.task.alpha, self._survey, seen["stops"], seen["roads"])
        self.route = []
        self._observe_route()

    def _observe_route(self) -> None:
        seen, problem, length = self._seen, self.site.problem, len(self.route)
        mask, left = seen["action_mask"], len(self.lengths) - self._finished
        self._builder.path[:length] = self.route
        describe_extensions(problem, self._builder, self._survey, length, self._weights, seen["paths"], mask[:-1])
        mask[-1] = length >= problem.min_stops or not mask[:-1].any()
        seen["on_route"][:] = 0
        seen["on_route"][self.route] = 1 / max(length, 1)
        gaps = self._gaps - max(len(set(self._survey.piece[self.route].tolist())) - 1, 0)
        alpha, per_route = self.site.task.alpha, max(left, 1)
        seen["route"][:] = (
            *(2 * alpha - 1, 2 * abs(2 * alpha - 1) - 1, length == 0, length == 1),
            *(length / problem.max_stops, min(length / problem.min_stops, 2) - 1, left / len(self.lengths), left == 1),
            *(gaps > 0, gaps / len(self.site.link)),
            *(min(gaps / per_route / problem.max_stops, 2), min(gaps / per_route / problem.min_stops, 3)),
        )
