"""Scoring controllers of traffic lights on given seeds. Only a trained policy brings in torch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.own import OwnController
from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.evaluation.players import Players, Scorer
from greenband.plugins import is_reference, load_reference
from greenband.policies.signals.loading import load_controller
from greenband.policies.signals.rules import Controller
from greenband.policies.signals.table import CONTROLLERS
from greenband.runs.validation import unknown
from greenband.scenarios.lights import Program
from greenband.scenarios.plan_file import is_plan_file, read_plan
from greenband.scenarios.scenario import Scenario
from greenband.sim.engine import Episode, run_episodes
from greenband.sim.engines import RECORDING_SUMO, open_engine
from greenband.sim.metrics import MeteredEngine
from greenband.sim.outcome import Outcome

_FAST_WORLDS = 32
_DECISIONS_WORTH_PLAYERS = 10_000  # fewer take less time than it takes to start them


def score(
    scenario: Scenario,
    controllers: Sequence[str],
    seeds: Sequence[int],
    settings: SignalSettings,
    engine: str = "sumo",
    cpus: int = 1,
    players: Players | None = None,
) -> Iterator[tuple[str, int, Outcome]]:
    """Run built-in names, run folders, policy files or `module:Class` on each seed. All are checked first.

    Long runs in SUMO go to `players`, unless the user's own code takes part.
    """
    # A job's own settings may be of a class that a player cannot import.
    settings = SignalSettings(**settings.model_dump(include=set(SignalSettings.model_fields)))
    decisions = len(seeds) * (scenario.end_s - scenario.begin_s) / settings.decision_s
    suit = engine in ("sumo", RECORDING_SUMO) and min(cpus, len(seeds)) > 1 and decisions >= _DECISIONS_WORTH_PLAYERS
    if not suit or settings.model or is_reference(settings.observation):
        players = None
    scorers = [(name, _scorer(scenario, name, settings, players)) for name in controllers]
    return (
        (name, seed, outcome)
        for name, scorer in scorers
        for seed, outcome in zip(seeds, scorer(seeds, engine, cpus), strict=True)
    )


def play(env: SignalEnv, controller: Controller, worlds: int | None = None) -> list[Outcome]:
    """Run the next episode in every world, or in the first few."""
    count = env.worlds if worlds is None else worlds
    step = env.reset(np.arange(env.worlds) < count)
    while not step.done.all():
        step = env.step(controller.act(step))
    return [env.engine.outcome(world) for world in range(count)]


def score_programs(
    scenario: Scenario,
    programs: Mapping[str, Program],
    settings: SignalSettings,
    seeds: Sequence[int],
    engine: str,
    cpus: int,
) -> Iterator[Outcome]:
    """Leave the lights to these programs, and the rest to the scenario's own."""
    with closing(open_engine(engine, scenario, _worlds(seeds, engine, cpus), (), cpus)) as bare:
        simulator = MeteredEngine(bare, scenario.select_lights(settings.signals)) if settings.metrics else bare
        yield from run_episodes(simulator, [Episode(seed, settings.demand_scale, programs=programs) for seed in seeds])


def score_controller(
    scenario: Scenario,
    make: Callable[[SignalEnv], Controller],
    settings: SignalSettings,
    seeds: Sequence[int],
    engine: str,
    cpus: int,
) -> Iterator[Outcome]:
    """Let a controller ask for stages. Each batch of seeds gets a new one, so that it remembers nothing."""
    worlds, episodes = _worlds(seeds, engine, cpus), (Episode(seed, settings.demand_scale) for seed in seeds)
    with closing(SignalEnv(scenario, settings, episodes, engine, worlds, cpus, rewards=False)) as env:
        for start in range(0, len(seeds), worlds):
            yield from play(env, make(env), min(worlds, len(seeds) - start))


def _scorer(scenario: Scenario, name: str, settings: SignalSettings, players: Players | None) -> Scorer:
    def ours(make: Callable[[SignalEnv], Controller], seen: SignalSettings) -> Scorer:
        scorer = partial(score_controller, scenario, make, seen)
        return partial(players.score, scorer) if players else scorer

    if builtin := CONTROLLERS.get(name):
        if builtin.controller:
            return ours(load_reference(builtin.controller), settings.model_copy(update={"observation": None}))
        programs = load_reference(builtin.programs)(scenario, settings) if builtin.programs else {}
        return partial(score_programs, scenario, programs, settings)
    if is_plan_file(Path(name)):
        return partial(score_programs, scenario, read_plan(Path(name), scenario), settings)
    if Path(name).exists():
        return ours(*load_controller(Path(name), settings, scenario))
    if is_reference(name):
        if not hasattr(load_reference(name), "act"):
            raise UserError(f"{name} is not a controller: it has no method act(step)")
        return partial(score_controller, scenario, partial(OwnController, name), settings)
    if Path(name).name != name or Path(name).suffix:
        raise UserError(f"there is no run folder or policy file at {name}")
    raise UserError(unknown("controller", name, CONTROLLERS))


def _worlds(seeds: Sequence[int], engine: str, cpus: int) -> int:
    return max(1, min(len(seeds), _FAST_WORLDS if engine == "fast" else cpus))
