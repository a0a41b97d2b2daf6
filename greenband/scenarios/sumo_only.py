"""Finding what a scenario uses that changes its traffic and that only SUMO simulates."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence

_ELEMENTS = {
    "rerouter": "rerouters",
    "variableSpeedSign": "variable speed signs",
    "calibrator": "calibrators",
    "parkingArea": "parking areas",
    "WAUT": "programs that switch by time of day",
    "container": "containers",
    "containerFlow": "containers",
}
_OPTIONS = {  # by option: its harmless value, and what another one means
    "lateral-resolution": ("-1", "the sublane model"),
    "mesosim": ("false", "the mesoscopic model"),
    "load-state": ("", "a saved state"),
    "device.rerouting.period": ("0", "rerouting on the way"),
    "max-depart-delay": ("-1", "a limit on departure delay"),
    "ignore-junction-blocker": ("-1", "driving through blocked junctions"),
    "default.carfollowmodel": ("Krauss", "another car-following model"),
}


def find_sumo_only(options: Mapping[str, str], elements: Sequence[ET.Element]) -> tuple[str, ...]:
    found = {meaning for option, (harmless, meaning) in _OPTIONS.items() if options.get(option, harmless) != harmless}
    for element in elements:
        if element.tag in _ELEMENTS:
            found.add(_ELEMENTS[element.tag])
        model = element.get("carFollowModel") or element.tag.partition("carFollowing-")[2]
        if model not in {"", "Krauss"}:
            found.add(f"the {model} car-following model")
    return tuple(sorted(found))
