"""Comparing bus networks on both objectives at once."""

from collections.abc import Iterable, Mapping
from typing import Any

Network = Mapping[str, Any]  # with mean_trip_min and route_time_min


def pareto_front(networks: Iterable[Network]) -> list[Network]:
    """The networks that no other matches or beats on both counts, from the cheapest to run to the quickest to ride."""
    front: list[Network] = []
    for network in sorted(networks, key=lambda each: (each["route_time_min"], each["mean_trip_min"])):
        if not front or network["mean_trip_min"] < front[-1]["mean_trip_min"]:
            front.append(network)
    return front
