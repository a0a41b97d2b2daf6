"""The study of Jayawardana et al.: the table, the map of contexts, the noise curves and the trajectories."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from greenband.errors import UserError
from greenband.jobs.eco import EcoJob, ResidualSettings
from greenband.jobs.job import Finished, Recordings, Row
from greenband.reports.exhibits import Exhibit, Picture
from greenband.runs.folder import RunFolder, write_whole

_NOISE_CONTEXTS = 40
_LEAST_CONTEXTS = 3
_RESULTS, _MAP = "study.json", "contexts.png"
_TITLE = "The paper's methods: change"


class EcoStudyJob(EcoJob):
    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        if len(self.contexts.judged[: self.settings.contexts]) < _LEAST_CONTEXTS:
            raise UserError(f"the study's map needs at least {_LEAST_CONTEXTS} approaches")
        return super().prepare(say)

    def conclude(self, run: Path, trials: Sequence[Finished[ResidualSettings]]) -> Iterator[str]:
        from greenband.evaluation.eco import trajectories
        from greenband.evaluation.eco_noise import noise_curves
        from greenband.evaluation.eco_savings import totals_by_controller
        from greenband.policies.eco.loading import load_driver
        from greenband.reports.eco import harms, savings_text
        from greenband.reports.eco_charts import noise_charts, time_space_chart
        from greenband.reports.eco_pictures import draw_charts, draw_context_map

        settings, approaches = self.settings, self.contexts.judged[: self.settings.contexts]
        winner, best = _method(settings), load_driver(run / self.product, settings.nominal)
        rows = list(self._by_method(run, trials))
        points = list(noise_curves(self.cases(approaches[:_NOISE_CONTEXTS]), best, settings, settings.cpus))
        write_whole(run / _RESULTS, json.dumps({"rows": rows, "noise": points}))

        totals = totals_by_controller(rows)
        draw_context_map(run / _MAP, approaches, {name: totals[name] for name in ("glosa", winner)}, totals["idm"])
        draw_charts(run / "noise.png", noise_charts(points))
        drivers = {"idm": None, "glosa": self.driver("glosa"), winner: best}
        paths = {name: trajectories(self.judged, driver, settings, "sumo") for name, driver in drivers.items()}
        draw_charts(run / "trajectories.png", [time_space_chart(*each) for each in paths.items()])

        yield from super().conclude(run, trials)
        yield f"{savings_text(rows, _TITLE)}\n"
        yield from _end_points(winner, points)
        yield f"Under all the noise settings: {harms(points)}."
        yield f"Figures: {_MAP}, noise.png and trajectories.png."

    def exhibits(self, run: Path, recordings: Recordings) -> Iterable[Exhibit]:
        from greenband.reports.eco import savings_table
        from greenband.reports.eco_charts import noise_charts

        yield from super().exhibits(run, recordings)
        if (run / _RESULTS).exists():
            results = json.loads((run / _RESULTS).read_bytes())
            yield savings_table(results["rows"], _TITLE)
            yield Picture.of("Contexts by t-SNE, coloured by benefit", run / _MAP)
            yield from noise_charts(results["noise"])

    def _by_method(self, run: Path, trials: Sequence[Finished[ResidualSettings]]) -> Iterator[Row]:
        """The baselines, and the best trial of each method. The run's own table has scored the winner already."""
        scored, seeds = RunFolder(run).rows(), range(self.settings.seeds)
        yield from (row for row in scored if row["controller"] in self.baselines())
        for method, trial in {_method(each.settings): each for each in sorted(trials, key=lambda t: -t.cost)}.items():
            labels = {trial.folder.name, self.product} if method == _method(self.settings) else set()
            rows = [row for row in scored if row["controller"] in labels]
            for row in rows or self.with_settings(trial.settings).score([str(trial.folder / self.product)], seeds):
                yield row | {"controller": method}


def _method(settings: ResidualSettings) -> str:
    return {"glosa": "MRTL", "none": "MTL"}.get(settings.nominal, f"MRTL on {settings.nominal}")


def _end_points(method: str, points: Sequence[dict[str, Any]]) -> Iterator[str]:
    fast = {(each["curve"], each["level"], each["adoption"]): each for each in points if each["engine"] == "fast"}
    yield f"CO2 of {method} from idm at the ends of the noise curves, in SUMO (and in the fast engine):"
    for each in points:
        if each["engine"] == "sumo":
            curve, level, adoption = key = each["curve"], each["level"], each["adoption"]
            yield f"  {curve}={level:g} at {adoption:.0%} adoption: {each['co2']:+.1%} ({fast[key]['co2']:+.1%})"
