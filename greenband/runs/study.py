"""The trials of a run: which comes next, and which did best. The run folder is the only memory."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from greenband.errors import UserError
from greenband.runs.searchers import Point, point_count, rounds
from greenband.runs.settings import Settings, file_choices
from greenband.runs.trial import Trial

MAX_TRIALS = 10_000


def trial_count(settings: Settings) -> int:
    """How many trials these settings ask for. Refuses a study that cannot be run."""
    count = point_count(settings) * settings.repeats * settings.chains
    if count > MAX_TRIALS:
        raise UserError(f"this study has {count:,} trials, and the limit is {MAX_TRIALS:,}")
    if settings.scheduler == "pbt" and settings.searcher != "random":
        raise UserError(f"scheduler=pbt explores the space by itself, so it cannot take searcher={settings.searcher}")
    if settings.scheduler != "none" and settings.repeats > 1:
        raise UserError(f"repeats must run independently to the end, which scheduler={settings.scheduler} prevents")
    return count


class Study:
    def __init__(self, settings: Settings, run: Path, decided: Sequence[Point] = ()) -> None:
        """Where the space has several scenarios, `decided` holds the settings that the job chose for each."""
        self.settings, self.run = settings, run
        self._decided = list(zip(file_choices(settings), decided, strict=False))
        self.size = trial_count(settings)
        self.trials = {trial.number: trial for trial in Trial.read_all(run)}
        for trial in self.trials.values():
            if trial.status == "failed":  # the cause may have been put right since
                trial.status, trial.error = "unfinished", None
        self._rounds = rounds(settings)
        self._round: list[list[Trial]] = []
        self._waiting: deque[Trial] = deque()
        self._groups = 0

    @property
    def remaining(self) -> int:
        return self.size - sum(trial.status != "unfinished" for trial in self.trials.values())

    @property
    def size_of_round(self) -> int:
        """The most trials that can run side by side."""
        settings = self.settings
        adaptive = settings.space and settings.searcher != "random"
        return min(self.size, settings.points_per_round * settings.repeats * settings.chains) if adaptive else self.size

    @property
    def handed_out(self) -> bool:
        return not self._waiting and self._groups == point_count(self.settings)

    def next_trial(self) -> Trial | None:
        """A trial to run, or None while the searcher waits for its round to end."""
        while not self._waiting and not self.handed_out:
            if any(trial.status == "unfinished" for group in self._round for trial in group):
                return None
            self._start_round()
        return self._waiting.popleft() if self._waiting else None

    def put_back(self, trial: Trial) -> None:
        self._waiting.appendleft(trial)

    def _start_round(self) -> None:
        costs = [mean_cost(best_of_each_repeat(group)) for group in self._round]
        points = self._rounds.send(costs) if costs else next(self._rounds)
        self._round = [self._add_group(point) for point in points[: point_count(self.settings) - self._groups]]
        self._waiting.extend(trial for group in self._round for trial in group if trial.status == "unfinished")

    def _add_group(self, point: Point) -> list[Trial]:
        repeats, chains = self.settings.repeats, self.settings.chains
        for choice, decided in self._decided:
            if all(point[name] == value for name, value in choice.items()):
                point = point | {name: value for name, value in decided.items() if name not in point}
        group = []
        for index in range(repeats * chains):
            number = self._groups * repeats * chains + index
            seed = point.get("seed", self.settings.seed) * chains + index  # every point gets the same seeds
            trial = Trial(number, self._groups, index // chains, {**point, "seed": seed})
            group.append(self.trials.setdefault(number, trial))
        self._groups += 1
        return group

    def ranking(self) -> list[list[Trial]]:
        """The candidates to win, best first: single trials or, in a seed sweep, the repeats of one point."""
        groups = defaultdict(list)
        for trial in self.trials.values():
            groups[trial.group if self.settings.repeats > 1 else trial.number].append(trial)
        candidates = filter(None, map(best_of_each_repeat, groups.values()))
        return sorted(candidates, key=lambda trials: (trials[0].status == "stopped", -len(trials), mean_cost(trials)))


def best_of_each_repeat(trials: Iterable[Trial]) -> list[Trial]:
    scored = [trial for trial in trials if trial.status in ("finished", "stopped")]
    best = {trial.repeat: trial for trial in sorted(scored, key=lambda trial: mean_cost([trial]), reverse=True)}
    return [best[repeat] for repeat in sorted(best)]


def mean_cost(trials: Iterable[Trial]) -> float:
    return fmean([trial.cost for trial in trials if trial.cost is not None] or [math.inf])
