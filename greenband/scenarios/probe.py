"""A program that loads a scenario in SUMO and prints what only SUMO knows: its defaults and its choice of programs.

libsumo holds one simulation per process and clashes with some of Ray's libraries, so this file runs on its own.
"""

import json
import sys

import libsumo


def main(config: str) -> None:
    try:
        libsumo.start(["sumo", "-c", config, "--route-steps", "0", "--no-warnings", "--no-step-log"])
    except (libsumo.TraCIException, libsumo.FatalTraCIError) as error:
        sys.exit(f"Error: {error}")
    kind, light, stop = libsumo.vehicletype, libsumo.trafficlight, libsumo.busstop
    types = {
        name: {
            "vehicle_class": kind.getVehicleClass(name),
            "length_m": kind.getLength(name),
            "width_m": kind.getWidth(name),
            "min_gap_m": kind.getMinGap(name),
            "max_speed_mps": kind.getMaxSpeed(name),
            "accel_mps2": kind.getAccel(name),
            "decel_mps2": kind.getDecel(name),
            "emergency_decel_mps2": kind.getEmergencyDecel(name),
            "imperfection": max(kind.getImperfection(name), 0.0),
            "headway_s": kind.getTau(name),
            "speed_factor": kind.getSpeedFactor(name),
            "speed_deviation": kind.getSpeedDeviation(name),
        }
        for name in kind.getIDList()
    }
    programs = {name: light.getProgram(name) for name in light.getIDList()}
    stops = {name: (stop.getLaneID(name), stop.getStartPos(name), stop.getEndPos(name)) for name in stop.getIDList()}
    libsumo.close()
    print(json.dumps({"types": types, "programs": programs, "stops": stops}))


if __name__ == "__main__":
    main(sys.argv[1])
