"""Routes sampled from a policy, or at random, for several networks at once."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from greenband.envs.transit.construction import Construction, blank_observations
from greenband.envs.transit.site import Site
from greenband.scenarios.transit.city import Routes


class Chooser(Protocol):
    def survey(self, observation: dict[str, np.ndarray]) -> None:
        """Look at the networks, before a route is begun in each."""

    def log_odds(self, observation: dict[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
        """[row, action] for the networks whose routes are still growing."""


class RandomChooser:
    """The control: halt on the toss of a coin, or else extend by any allowed path."""

    def survey(self, observation: dict[str, np.ndarray]) -> None:
        pass

    def log_odds(self, observation: dict[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
        allowed = observation["action_mask"][rows]
        odds = np.zeros(allowed.shape)
        odds[:, -1] = np.log(np.maximum(allowed[:, :-1].sum(1), 1))
        return odds


class RouteBuilder:
    def __init__(self, site: Site, chooser: Chooser, size: int, rng: np.random.Generator) -> None:
        self._chooser, self._rng = chooser, rng
        self._seen = blank_observations(site.task.city.stop_count, size)
        self._sites = [
            Construction(site, {name: rows[row] for name, rows in self._seen.items()}) for row in range(size)
        ]

    def next_routes(self, networks: Sequence[Routes]) -> Routes:
        """One more route for each of these networks."""
        for construction, routes in zip(self._sites, networks, strict=False):
            construction.begin(routes)
        self._chooser.survey(self._seen)
        allowed, rows = self._seen["action_mask"], np.arange(len(networks))
        while len(rows := rows[allowed[rows, :-1].any(1)]):
            odds = np.where(allowed[rows], self._chooser.log_odds(self._seen, rows), -np.inf)
            actions = (odds + self._rng.gumbel(size=odds.shape)).argmax(1)
            going_on = actions < allowed.shape[1] - 1
            rows = rows[going_on]
            for row, action in zip(rows.tolist(), actions[going_on].tolist(), strict=True):
                self._sites[row].extend(action)
        return [construction.route for construction in self._sites[: len(networks)]]
