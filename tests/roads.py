"""Small SUMO scenarios, written from a few lines each."""

from contextlib import closing

import numpy as np

from greenband.scenarios.tools import run_tool
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

ARMS = {"w": (-1, 0), "e": (1, 0), "n": (0, 1), "s": (0, -1)}
EXACT = '<vType id="DEFAULT_VEHTYPE" sigma="0" speedDev="0"/>'  # drivers who leave nothing to chance


def node(name, x, y, kind="priority", extra=""):
    return f'<node id="{name}" x="{x}" y="{y}" type="{kind}" {extra}/>'


def edge(name, lanes=1, extra="", speed=13.89):
    """An edge is named by the letters of its two nodes."""
    return f'<edge id="{name}" from="{name[0]}" to="{name[1]}" numLanes="{lanes}" speed="{speed}" {extra}/>'


def flow(origin, destination, rate='period="8"', end=240, body=""):
    ends = f'from="{origin}" to="{destination}"'
    return f'<flow id="{origin}-{destination}" {ends} begin="0" end="{end}" {rate}>{body}</flow>'


def program(phases, light="c", extra='type="static" programID="own"'):
    rows = "".join(f'<phase duration="{seconds}" state="{state}"/>' for state, seconds in phases)
    return f'<tlLogic id="{light}" {extra}>{rows}</tlLogic>'


def crossroads(kind="traffic_light", lanes=1, arm_m=200, extra=""):
    """Nodes and edges of the junction `c`, with the arms w, e, n and s."""
    nodes = [node("c", 0, 0, kind), *(node(name, x * arm_m, y * arm_m) for name, (x, y) in ARMS.items())]
    return nodes, [edge(name, lanes, extra) for arm in ARMS for name in (f"{arm}c", f"c{arm}")]


def write(folder, roads, routes, additional="", netconvert=(), options=None):
    """Write a scenario and return its .sumocfg. An option that is None is left out."""
    folder.mkdir(parents=True, exist_ok=True)
    nodes, edges = roads
    files = {
        "a.nod.xml": f"<nodes>{''.join(nodes)}</nodes>",
        "a.edg.xml": f"<edges>{''.join(edges)}</edges>",
        "a.rou.xml": f"<routes>{''.join(routes)}</routes>",
        "a.add.xml": f"<additional>{additional}</additional>",
    }
    given = {"net-file": "a.net.xml", "route-files": "a.rou.xml", "additional-files": "a.add.xml", "end": 300}
    rows = (f'<{key} value="{value}"/>' for key, value in (given | (options or {})).items() if value is not None)
    files["a.sumocfg"] = f"<configuration>{''.join(rows)}</configuration>"
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    inputs = ("-n", "a.nod.xml", "-e", "a.edg.xml")
    run_tool("netconvert", *inputs, "-o", "a.net.xml", "--no-turnarounds", *netconvert, folder=folder)
    return folder / "a.sumocfg"


def outcomes(engine, scenario, seeds=1):
    """The scenario under its own programs, one seed after the other."""
    results = []
    with closing(open_engine(engine, scenario)) as simulator:
        for seed in range(seeds):
            simulator.reset(0, Episode(seed))
            simulator.finish()
            results.append(simulator.outcome(0))
    return results


def trace(engine, scenario, seed=0):
    """For each second, the vehicles as sensors see them, by lane and position."""
    seconds = []
    with closing(open_engine(engine, scenario)) as simulator:
        simulator.reset(0, Episode(seed))
        while not simulator.done[0]:
            simulator.advance(np.zeros((1, 1, scenario.signal_count), dtype=np.uint8))
            vehicles = simulator.vehicles[0, : simulator.slots_used[0]]
            seconds.append(np.sort(vehicles[vehicles["lane"] >= 0], order=["lane", "position_m"]))
    return seconds
