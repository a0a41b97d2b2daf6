"""A network under construction, and what the policy is told about its stops and roads."""

import numpy as np

from greenband.scenarios.transit.task import Task
from greenband.sim.transit.problem import Problem, compile_task

NEIGHBOURS = 8  # a stop attends to itself and to the nearest seven that its roads lead to
STOP_FEATURES, ROAD_FEATURES, PATH_FEATURES, ROUTE_FEATURES = 10, 4, 14, 12


class Site:
    """The parts of a task that stay the same while networks are built for it. Times are in longest drives."""

    def __init__(self, task: Task, problem: Problem | None = None) -> None:
        city = task.city
        self.task, self.problem = task, problem or compile_task(task)
        self.link = (city.roads.toarray() / city.longest_drive_min).astype(np.float32)
        self.drive = (city.shortest_drives[0] / city.longest_drive_min).astype(np.float32)
        self.outward = np.argsort(self.drive, axis=1).astype(np.int32)  # [stop, rank] all stops, nearest first
        self.boarding = np.float32(task.transfer_min / city.longest_drive_min)

        by_road = np.where(self.link > 0, self.link, np.inf)
        np.fill_diagonal(by_road, 0)
        nearest = np.argsort(by_road, axis=1)[:, np.minimum(np.arange(NEIGHBOURS), city.stop_count - 1)]
        itself = np.arange(city.stop_count)[:, None]
        self.neighbours = np.where(np.isfinite(by_road[itself, nearest]), nearest, itself)
