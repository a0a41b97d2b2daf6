"""The end of a run: confirm the winner, make its files the run's, and score it beside the baselines."""

import dataclasses
import shutil
from contextlib import closing
from statistics import fmean
from typing import Any

from greenband.api.evaluation import score_all
from greenband.api.reporting import report_run
from greenband.api.result import Result
from greenband.errors import UserError
from greenband.jobs.job import Finished, Job
from greenband.reports.progress import progress
from greenband.reports.tables import failure_line, study_table
from greenband.runs.folder import RunFolder, write_whole
from greenband.runs.settings import Settings, StudySettings
from greenband.runs.study import Study, mean_cost
from greenband.runs.trial import RECORD, Trial
from greenband.runs.validation import validate
from greenband.runs.yaml_text import to_yaml
from greenband.seeds import VALIDATION_SEEDS

_CONFIRMATION_SEEDS = VALIDATION_SEEDS[len(VALIDATION_SEEDS) // 2 :]  # tasks validate on the lower half


def conclude(job: Job[Any], job_name: str, study: Study, run: RunFolder) -> Result:
    trials = sorted(study.trials.values(), key=lambda trial: trial.number)
    failed = [trial for trial in trials if trial.status == "failed"]
    ranking = study.ranking()
    if not ranking:
        raise UserError(f"{failure_line(failed[0])} (details in {failed[0].folder(run.path) / 'error.txt'})")
    ranking = _confirmed(job, study, ranking)
    repeats = ranking[0]
    winner = min(
        repeats, key=lambda trial: mean_cost([trial]) if trial.confirmed_cost is None else trial.confirmed_cost
    )
    judge = job.with_settings(_settings_of(job, winner))
    _adopt(winner, job_name, judge.settings, run)

    products = {job.product: str(run.path / job.product)}
    if len(repeats) > 1:
        products = {trial.name: str(trial.folder(run.path) / job.product) for trial in repeats}
    judge.recording = True
    with closing(judge):
        rows = score_all(judge.score, {name: name for name in judge.baselines()} | products, job.settings.seeds, run)
    run.write_rows(rows)
    pools = {f"all {len(repeats)} repeats": list(products)} if len(repeats) > 1 else {}
    result = Result.of(judge, rows, pools)

    finished = [
        Finished(_settings_of(job, trial), mean_cost([trial]), trial.folder(run.path))
        for trial in trials
        if trial.status == "finished"
    ]
    study_lines = [study_table(ranking), *map(failure_line, failed), f"The winner is trial {winner.number}.", ""]
    notes = list(judge.conclude(run.path, finished))
    text = "\n".join([*(study_lines if study.size > 1 else []), result.text, *notes])
    write_whole(run.path / "summary.txt", f"{text}\n")
    subject = next(iter(pools), job.product)
    drawn = report_run(judge, run.path, rows, notes, subject=subject, pools=pools, winner=winner.number)
    return dataclasses.replace(result, text=f"{text}\n{drawn}", folder=run.path, trials=trials)


def _confirmed(job: Job[Any], study: Study, ranking: list[list[Trial]]) -> list[list[Trial]]:
    """The best of many is partly the luckiest, so the finalists are ranked again on seeds that are new to all."""
    leaders = ranking[: study.settings.finalists]
    finalists = [trials for trials in leaders if trials[0].status == ranking[0][0].status]
    if len(finalists) < 2:
        return ranking
    waiting = [trial for trials in finalists for trial in trials if trial.confirmed_cost is None]
    with progress("Confirming") as show:
        for done, trial in enumerate(waiting):
            show(done / len(waiting), trial.name)
            seeds = _CONFIRMATION_SEEDS[: study.settings.confirmation_seeds]
            with closing(job.with_settings(_settings_of(job, trial))) as judge:
                trial.confirmed_cost = float(judge.cost(trial.folder(study.run) / job.product, seeds))
            trial.save(study.run)
    finalists.sort(key=lambda trials: fmean(trial.confirmed_cost or 0.0 for trial in trials))
    return finalists + ranking[len(finalists) :]


def _settings_of(job: Job[Any], trial: Trial) -> Settings:
    return validate(job.settings_model, job.settings.plain() | trial.point | {"space": {}})


def _adopt(winner: Trial, job_name: str, settings: Settings, run: RunFolder) -> None:
    experiment = settings.model_dump(mode="json", exclude=set(StudySettings.model_fields)) | {"chains": 1}
    title = f"# The settings of {winner.name}, for `greenband train`.\n"
    file = run.path / "experiment.yaml"
    if not file.exists() or not file.read_text(encoding="utf-8").startswith(title):
        run.write_rows([])  # a trial that was tried again has won, so the earlier results are another's
        (run.path / "summary.txt").unlink(missing_ok=True)
    ignore = shutil.ignore_patterns(RECORD, "error.txt")
    shutil.copytree(winner.folder(run.path), run.path, ignore=ignore, dirs_exist_ok=True)
    write_whole(file, title + to_yaml({"job": job_name, **experiment}))
