"""The built-in controllers of traffic lights."""

from typing import NamedTuple


class Builtin(NamedTuple):
    summary: str
    controller: str = ""  # module:Class, built from the environment, whose `act(step)` asks for stages
    programs: str = ""  # or module:function, from the scenario and the settings to programs for the engine to run


CONTROLLERS = {
    "plan": Builtin("the scenario's own programs, untouched"),
    "actuated": Builtin(
        "SUMO's gap-based actuated control", programs="greenband.policies.signals.actuated:actuated_programs"
    ),
    "greedy": Builtin("the stage with the most vehicles near", "greenband.policies.signals.rules:Greedy"),
    "max-pressure": Builtin(
        "the stage with the most vehicles before it and the shortest queues after it",
        "greenband.policies.signals.rules:MaxPressure",
    ),
}
