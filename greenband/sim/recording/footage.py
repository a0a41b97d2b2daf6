"""What a filmed SUMO world saw, and the film made from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from greenband.sim.recording.packing import pack

_SEEN = [
    ("vehicle", np.int32),
    ("lane", np.int32),  # -1 while it is parked
    ("route_index", np.int32),  # inside a junction, still that of the edge before it
    ("position_m", np.float32),
    ("standing_s", np.float32),
    ("time_loss_s", np.float32),  # since it entered
]
_VEHICLE = [("length_m", np.float64), ("depart_delay_s", np.float64), ("driven_m", np.float64)]  # when first seen


@dataclass(frozen=True, eq=False)
class Footage:
    look_s: NDArray[np.float64]  # [look] clock time
    sightings: NDArray[np.void]  # by vehicle, then in time: the `look`, and the fields of `_SEEN`
    routes: Sequence[tuple[int, ...]]  # [vehicle] edges
    vehicles: NDArray[np.void]  # [vehicle] _VEHICLE
    states: Sequence[str]  # [second of the film] SUMO's letters for every signal
    film_from_s: float

    @classmethod
    def of(
        cls, looks: Any, columns: Any, legs: Any, routes: Any, vehicles: Any, states: Any, film_from_s: float
    ) -> Self:
        look_s, counts = np.transpose(looks)
        vehicle, shift = np.array(legs, np.int32).reshape(-1, 2)[np.asarray(columns[0])].T
        columns = [vehicle, columns[1], columns[2] + shift, *columns[3:]]
        sightings = np.empty(len(columns[0]), [("look", np.int32), *_SEEN])
        order = np.argsort(columns[0], kind="stable")
        sightings["look"] = np.repeat(np.arange(len(looks)), counts.astype(int))[order]
        for (name, _), column in zip(_SEEN, columns, strict=True):
            sightings[name] = np.asarray(column)[order]
        return cls(look_s, sightings, routes, np.array(vehicles, _VEHICLE), states, film_from_s)

    def film(self) -> dict[str, Any]:
        """A track for each vehicle: its first frame, its number of frames, its length, and where its front was."""
        frame = self.sightings["look"] - np.searchsorted(self.look_s, self.film_from_s)
        filmed = (frame >= 0) & (frame < len(self.states))
        seen = self.sightings[filmed]
        vehicles, first, counts = np.unique(seen["vehicle"], return_index=True, return_counts=True)
        letters = np.frombuffer("".join(self.states).encode(), np.uint8).reshape(len(self.states), -1)
        return {
            "from_s": self.film_from_s,
            "frames": len(self.states),
            "first_frame": pack(frame[filmed][first]),
            "frame_count": pack(counts),
            "length_dm": pack(10 * self.vehicles["length_m"][vehicles]),
            "lane": pack(seen["lane"]),
            "position_dm": pack(10 * seen["position_m"].clip(0)),
            "letters": pack(letters.T.astype(np.int32)),  # [signal, frame]
        }
