"""The table of engines."""

from collections.abc import Sequence

from greenband.errors import UserError
from greenband.plugins import is_reference, load_reference
from greenband.scenarios.lights import Light
from greenband.scenarios.scenario import Scenario
from greenband.sim.engine import Engine

ENGINES = {
    "fast": "greenband.sim.fast.engine:FastEngine",
    "sumo": "greenband.sim.sumo.engine:SumoEngine",
    "sumo-gui": "greenband.sim.sumo.gui:GuiEngine",
}
RECORDING_SUMO = "greenband.sim.recording.engine:RecordingEngine"


def open_engine(
    name: str, scenario: Scenario, worlds: int = 1, controlled: Sequence[Light] = (), cpus: int = 1
) -> Engine:
    """Start `fast`, `sumo` or a `module:Class` of your own. `controlled` are the lights that `advance` sets."""
    if name not in ENGINES and not is_reference(name):
        raise UserError(f"unknown engine '{name}'; use {', '.join(ENGINES)} or module:Class")
    return load_reference(ENGINES.get(name, name))(scenario, worlds, controlled, cpus)
