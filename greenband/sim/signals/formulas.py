"""ITE's change and clearance intervals, for where a program has none of its own."""

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.network import Connection, Network

_REACTION_S, _BRAKING_MPS2, _VEHICLE_M, _TURNING_MPS, _START_UP_S = 1.0, 3.05, 6.1, 8.94, 1.0
_LEAST_RED_S, _MOST_S = 1.0, 6.0  # the latter is the MUTCD's bound on both intervals
_SAMPLES = 12  # along each path


def ite_yellow_s(network: Network, light: Light) -> NDArray[np.float64]:
    """[signal] Time to react and brake from the speed limit."""
    lanes = [[network.lanes[network.connections[index].from_lane] for index in group] for group in light.connections]
    speeds_mps = np.array([max((lane.speed_mps for lane in group), default=0.0) for group in lanes])
    return np.minimum(_REACTION_S + speeds_mps / (2 * _BRAKING_MPS2), _MOST_S)


def ite_red_s(network: Network, light: Light) -> NDArray[np.float64]:
    """[signal, signal] Time for the first's last vehicle to pass the far edge of the second's lane."""
    red_s = np.full(light.foes.shape, _LEAST_RED_S)
    governed = [(signal, network.connections[i]) for signal, group in enumerate(light.connections) for i in group]
    if not governed:
        return red_s
    signals = np.array([signal for signal, _ in governed])
    paths = [_path(network, connection) for _, connection in governed]
    points, lengths_m = np.array([path for path, _ in paths]), np.array([length_m for _, length_m in paths])
    reach_m = np.array([network.lanes[connection.to_lane].width_m for _, connection in governed])
    reach_m = np.hypot(reach_m, lengths_m / _SAMPLES / 2)
    for (signal, connection), path, length_m in zip(governed, points, lengths_m, strict=True):
        within = (np.abs(path[:, None, None] - points) < reach_m[:, None]).any(axis=2)  # [sample, connection]
        # Where the paths of two foes never meet, the whole junction must be cleared.
        width_m = length_m * np.minimum((_SAMPLES - within[::-1].argmax(axis=0)) / (_SAMPLES - 1), 1)
        speed_mps = network.lanes[connection.from_lane].speed_mps
        speed_mps = max(speed_mps if connection.direction == "s" else min(speed_mps, _TURNING_MPS), 1.0)
        np.maximum.at(red_s[signal], signals, (width_m + _VEHICLE_M) / speed_mps - _START_UP_S)
    return np.minimum(red_s, _MOST_S)


def _path(network: Network, connection: Connection) -> tuple[NDArray[np.complex128], float]:
    """Evenly spaced points of the way across the junction, as x + iy, and its length."""
    start, end = network.lanes[connection.from_lane], network.lanes[connection.to_lane]
    inside = [point for lane in connection.via for point in network.lanes[lane].shape]
    crossing = network.edges[end.edge].function == "crossing"
    corners = np.array(
        [complex(*point) for point in (end.shape if crossing else [start.shape[-1], *inside, end.shape[0]])]
    )
    along_m = np.cumsum([0, *np.abs(np.diff(corners))])
    return np.interp(np.linspace(0, along_m[-1], _SAMPLES), along_m, corners), float(along_m[-1])
