"""The `sumo-gui` engine: SUMO's worlds, each in a window."""

import os
import sys
from typing import Any

from greenband.errors import UserError
from greenband.sim.sumo.engine import SumoEngine


class GuiEngine(SumoEngine):
    world_class = "greenband.sim.sumo.window:WindowWorld"

    def __init__(self, *arguments: Any) -> None:
        if sys.platform != "win32" and not os.environ.get("DISPLAY"):  # elsewhere sumo-gui draws through X11
            raise UserError("sumo-gui needs a display, and DISPLAY is not set; the report of --out has a replay")
        super().__init__(*arguments)
