"""A SUMO world in sumo-gui. libsumo has no window on Windows, so the same calls go through TraCI."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import sumo
import traci
from sumolib.miscutils import getFreeSocketPort

from greenband.sim.sumo.world import World

_VIEW = """<viewsettings>
    <scheme name="real world"><vehicles vehicle_minSize="0"/></scheme>
    <delay value="100"/>
</viewsettings>"""
_OPTIONS = ("--start", "--quit-on-end", "--window-size=1200,760", "--window-pos=20,20")
_PATIENCE_S, _RETRY_S = 120, 0.1  # for the window to open


class _Traci:
    """TraCI under the names of libsumo's flat functions, such as `vehicle_getSpeed`."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        domain, _, function = name.partition("_")
        call = getattr(getattr(traci, domain), function)

        def guarded(*arguments: object) -> Any:
            try:
                return call(*arguments)
            except (traci.FatalTraCIError, ConnectionError):
                sys.exit("Error: the window was closed before the run ended")

        return guarded

    def simulation_start(self, command: list[str]) -> None:
        Path("view=gui.xml").write_text(_VIEW)
        program, port = str(shutil.which("sumo-gui", path=Path(sumo.SUMO_HOME, "bin"))), getFreeSocketPort()
        options = [*_OPTIONS, "--gui-settings-file=view=gui.xml", f"--remote-port={port}"]
        window = subprocess.Popen([program, *command[1:], *options], stdin=subprocess.DEVNULL)
        with suppress(traci.TraCIException, traci.FatalTraCIError):
            traci.connect(port, int(_PATIENCE_S / _RETRY_S), "localhost", window, _RETRY_S, label="default")
            traci.switch("default")
            return
        window.kill()
        sys.exit("Error: sumo-gui could not open its window; check DISPLAY")

    def simulation_isLoaded(self) -> bool:
        return bool(traci.isLoaded())

    def simulation_close(self) -> None:
        traci.close()


class WindowWorld(World):
    sumo = _Traci()

    def _run_until(self, time_s: float) -> None:
        """A second at a time, since the window notices only between two calls that we have been ended."""
        while self._time_s < min(time_s, self._end_s):
            super()._run_until(self._time_s + 1)
