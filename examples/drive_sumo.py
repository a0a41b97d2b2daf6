"""Let a Greenband server run the lights of a live SUMO, and print the delay.

usage: python examples/drive_sumo.py SCENARIO.sumocfg [--url http://127.0.0.1:8080] [--seed 0]
"""

import argparse
import os
import tempfile
import xml.etree.ElementTree as ET
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean

import requests

with redirect_stdout(None):  # it warns of the version of pyarrow, which is not used here
    import libsumo as sumo  # traci has the same calls, and can drive sumo-gui


def vehicles_on(lanes: set[str]) -> dict[str, list]:
    seen = [name for name in sumo.vehicle.getIDList() if sumo.vehicle.getLaneID(name) in lanes]
    return {
        "lane": [sumo.vehicle.getLaneID(name) for name in seen],
        "position_m": [sumo.vehicle.getLanePosition(name) for name in seen],
        "speed_mps": [sumo.vehicle.getSpeed(name) for name in seen],
        "standing_s": [sumo.vehicle.getWaitingTime(name) for name in seen],
    }


def running() -> bool:
    end_s = sumo.simulation.getEndTime()
    return sumo.simulation.getTime() < end_s if end_s >= 0 else sumo.simulation.getMinExpectedNumber() > 0


def drive(url: str) -> None:
    http = requests.Session()
    if token := os.environ.get("GREENBAND_TOKEN"):
        http.headers["Authorization"] = f"Bearer {token}"

    def ask(method: str, path: str, body: dict | None = None) -> dict:
        try:
            response = http.request(method, url + path, json=body, timeout=60)
        except requests.ConnectionError:
            raise SystemExit(f"nothing answers at {url}; start `greenband serve RUN` and wait for it") from None
        if not response.ok:
            raise SystemExit(f"{response.status_code}: {response.text}")
        return response.json()

    about, carried = ask("GET", "/"), {}
    lanes = set(about["lanes"])
    while running():
        reply = ask(
            "POST", "/signals", {"time_s": sumo.simulation.getTime(), "vehicles": vehicles_on(lanes), **carried}
        )
        carried = {"sequence": reply["sequence"], "state": reply["state"]}
        for second in range(about["decision_s"]):
            for light, states in reply["lights"].items():
                sumo.trafficlight.setRedYellowGreenState(light, states[second])
            if running():
                sumo.simulation.step(sumo.simulation.getTime() + 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--seed", default="0")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trips = Path(scratch, "trips.xml")
        counting = [
            f"--tripinfo-output={trips}",
            "--tripinfo-output.write-unfinished",
            "--tripinfo-output.write-undeparted",
        ]
        sumo.start(["sumo", "-c", given.scenario, "--seed", given.seed, "--time-to-teleport=-1", "-W", *counting])
        drive(given.url)
        sumo.close()
        delays_s = [
            float(t.attrib["timeLoss"]) + float(t.attrib["departDelay"]) for t in ET.parse(trips).iter("tripinfo")
        ]
    print(f"delay_s={fmean(delays_s):.3f} vehicles={len(delays_s)}")
