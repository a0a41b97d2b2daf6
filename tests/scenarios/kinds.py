"""The kinds of scenario that users bring. Each function writes one, and returns the settings that name it."""

import gzip
import re
import stat

from tests.roads import ARMS, crossroads, edge, flow, node, program, write

ACROSS = [flow(f"{a}c", f"c{b}", 'period="9"') for a, b in ("we", "ew", "ns", "sn")] + [flow("wc", "cn", 'period="30"')]
NORTH_SOUTH, EAST_WEST, ALL_RED = "GGgrrrGGgrrr", "rrrGGgrrrGGg", "r" * 12
KINDS = {}


def kind(engine="fast"):
    def register(function):
        KINDS[function.__name__] = function, engine
        return function

    return register


def yellow(state):
    return re.sub("[Gg]", "y", state)


def crossroads_with(folder, phases, extra='type="static" programID="own"', routes=ACROSS, **keywords):
    return {"scenario": write(folder, crossroads(), routes, program(phases, extra=extra), **keywords)}


def two_junctions(second="traffic_light", shared=""):
    nodes, edges = crossroads()
    nodes[0], nodes[2] = node("c", 0, 0, "traffic_light", shared), node("e", 120, 0, second, shared)
    nodes += [node("f", 320, 0), node("g", 120, 200), node("h", 120, -200)]
    edges += [edge(name) for name in ("ef", "fe", "ge", "eh")]
    trips = (("wc", "ef"), ("fe", "cw"), ("nc", "cs"), ("ge", "eh"))
    return (nodes, edges), [flow(*ends, 'period="12"') for ends in trips]


@kind()
def all_red_phases_and_an_offset_in_an_additional_file(folder):
    phases = [row for green in (NORTH_SOUTH, EAST_WEST) for row in ((green, 25), (yellow(green), 3), (ALL_RED, 2))]
    return crossroads_with(folder, phases, 'type="static" programID="own" offset="17"')


@kind()
def no_yellow(folder):
    return crossroads_with(folder, [(NORTH_SOUTH, 25), (EAST_WEST, 25)])


@kind()
def one_green_phase(folder):
    roads = [node("a", 0, 0), node("c", 200, 0, "traffic_light"), node("b", 400, 0)], [edge("ac"), edge("cb")]
    return {"scenario": write(folder, roads, [flow("ac", "cb")])}


@kind()
def several_programs_for_one_junction(folder):
    names = {"night": 10, "day": 40}
    phases = {s: [(NORTH_SOUTH, s), (yellow(NORTH_SOUTH), 3), (EAST_WEST, s), (yellow(EAST_WEST), 3)] for s in (10, 40)}
    programs = "".join(program(phases[s], extra=f'type="static" programID="{name}"') for name, s in names.items())
    return {"scenario": write(folder, crossroads(), ACROSS, programs)}


@kind()
def actuated(folder):
    return {"scenario": write(folder, crossroads(), ACROSS, netconvert=["--tls.default-type=actuated"])}


@kind()
def nema(folder):
    return {"scenario": write(folder, crossroads(lanes=3), ACROSS, netconvert=["--tls.default-type=NEMA"])}


@kind()
def one_program_for_two_junctions(folder):
    return {"scenario": write(folder, *two_junctions(shared='tl="both"'))}


@kind()
def right_turn_on_red(folder):
    routes = [*ACROSS, flow("sc", "ce"), flow("ec", "cn")]
    return {"scenario": write(folder, crossroads("traffic_light_right_on_red", lanes=2), routes)}


@kind()
def a_subset_of_the_lights(folder):
    return {"scenario": write(folder, *two_junctions()), "signals": ["e"]}


@kind("sumo")
def a_subset_beside_an_actuated_light(folder):
    return {"scenario": write(folder, *two_junctions(), netconvert=["--tls.default-type=actuated"]), "signals": ["e"]}


@kind()
def trips_flows_and_distributions(folder):
    routes = [
        '<vTypeDistribution id="mix"><vType id="car" probability="4"/><vType id="lorry" vClass="truck"/>',
        '</vTypeDistribution><routeDistribution id="west"><route id="on" edges="wc ce" probability="3"/>',
        '<route id="left" edges="wc cn" probability="1"/></routeDistribution>',
        '<flow id="mixed" type="mix" route="west" begin="0" end="240" vehsPerHour="450"/>',
        flow("nc", "cs", 'probability="0.1"'),
        flow("sc", "cn", 'period="exp(0.1)"'),
        flow("ec", "cw", 'number="20"'),
        '<trip id="alone" depart="3.5" from="ec" to="cs"/>',
    ]
    return {"scenario": write(folder, crossroads(), routes)}


@kind()
def buses_with_stops_and_a_lane_of_their_own(folder):
    nodes, edges = crossroads(lanes=2)
    edges[0] = '<edge id="wc" from="w" to="c" numLanes="2" speed="13.89"><lane index="0" allow="bus"/></edge>'
    stops = '<stop busStop="before" duration="15"/><stop busStop="after" duration="15"/>'
    buses = f'<vType id="bus" vClass="bus"/><flow id="line" type="bus" from="wc" to="ce" period="60">{stops}</flow>'
    places = '<busStop id="before" lane="wc_0" startPos="90" endPos="120"/>'
    places += '<busStop id="after" lane="ce_0" startPos="40" endPos="70"/>'
    return {"scenario": write(folder, (nodes, edges), [buses, *ACROSS], places)}


@kind()
def a_roundabout(folder):
    nodes, edges = crossroads()
    ring = {"p": (260, -25), "q": (285, 0), "r": (260, 25), "e": (235, 0)}
    nodes = [*nodes[:2], *nodes[3:], *(node(name, *point) for name, point in ring.items())]
    nodes += [node("x", 260, -200), node("y", 460, 0), node("z", 260, 200)]
    edges += [edge(name, 2, speed=8) for name in ("ep", "pq", "qr", "re")] + [
        edge(name) for name in ("xp", "qy", "yq", "rz")
    ]
    edges += ['<roundabout nodes="e p q r" edges="ep pq qr re"/>']
    trips = (("wc", "rz"), ("xp", "cw"), ("yq", "cs"), ("nc", "qy"))
    return {"scenario": write(folder, (nodes, edges), [flow(*ends, 'period="14"') for ends in trips])}


@kind()
def a_priority_junction(folder):
    return {"scenario": write(folder, *two_junctions("priority"))}


@kind()
def an_all_way_stop(folder):
    return {"scenario": write(folder, *two_junctions("allway_stop"))}


@kind()
def left_hand_traffic(folder):
    return {"scenario": write(folder, crossroads(lanes=2), [*ACROSS, flow("wc", "cs")], netconvert=["--lefthand"])}


@kind("sumo")
def pedestrian_crossings(folder):
    walks = [
        f'<personFlow id="{a}" period="25" end="200"><walk from="{a}c" to="c{b}"/></personFlow>'
        for a, b in ("we", "ns")
    ]
    options = ["--sidewalks.guess", "--crossings.guess"]
    return {"scenario": write(folder, crossroads(arm_m=60), [*ACROSS, *walks], netconvert=options)}


@kind()
def bicycles(folder):
    riders = [
        f'<flow id="{arm}" type="DEFAULT_BIKETYPE" from="{arm}c" to="ce" period="25"/>' for arm in ARMS if arm != "e"
    ]
    return {"scenario": write(folder, crossroads(), [*ACROSS, *riders], netconvert=["--bikelanes.guess"])}


@kind()
def gzipped_files_clock_times_and_short_steps(folder):
    routes = [each.replace('begin="0" end="240"', 'begin="15:0:0" end="15:4:0"') for each in ACROSS]
    options = {"net-file": "a.net.xml.gz", "route-files": "a.rou.xml.gz", "begin": "15:0:0", "end": "15:5:0"}
    config = write(folder, crossroads(), routes, options=options | {"step-length": 0.25})
    for name in ("a.net.xml", "a.rou.xml"):
        (folder / f"{name}.gz").write_bytes(gzip.compress((folder / name).read_bytes()))
        (folder / name).unlink()
    return {"scenario": config}


@kind()
def no_end_in_a_read_only_folder_with_spaces_and_accents(folder):
    detector = '<inductionLoop id="loop" lane="wc_0" pos="10" period="60" file="counts.xml"/>'
    options = {"end": None, "summary-output": "summary.xml", "log": "log.txt"}
    config = write(folder / "Köln, côté nord", crossroads(), ACROSS, detector, options=options)
    config.parent.chmod(stat.S_IRUSR | stat.S_IXUSR)
    return {"scenario": config}


@kind()
def a_bare_network_with_routes(folder):
    write(folder, crossroads(), ACROSS).unlink()
    return {"scenario": folder / "a.net.xml", "routes": [str(folder / "a.rou.xml")]}
