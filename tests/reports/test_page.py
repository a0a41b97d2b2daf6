"""What the page says, for results that are made up."""

import json
import math
import re

import pytest
from tensorboardX import SummaryWriter

from greenband import UserError, evaluate
from greenband.api.reporting import report, report_run
from greenband.reports.case import Case
from greenband.reports.exhibits import Chart, Series, Table
from greenband.runs.folder import RunFolder
from greenband.runs.trial import Trial
from tests.toy import ToyJob, ToySettings

MARKUP = '</script><img src=x onerror="alert(1)">'
BASELINE = [100, 110, 90, 105, 95]


def write_run(path, values, job=None, scenario="built-in", **further):
    """A finished run whose product scored `values`. Without a job, it holds nothing that is only for the report."""
    run = RunFolder.create(path, "tests.toy:ToyJob", ToySettings(scenario=scenario), product="position.json")
    rows = [
        {"controller": controller, "seed": seed, "distance": value, **further}
        for controller, own in (("origin", BASELINE), ("position.json", values))
        for seed, value in enumerate(own[: len(values)])
    ]
    run.write_rows(rows)
    (path / "summary.txt").write_text("the table")
    return report_run(job, path, rows, subject="position.json") if job else None


def text(page):
    return " ".join(re.sub(r"<style>.*?</style>|<.*?>", " ", page.read_text("utf-8"), flags=re.DOTALL).split())


@pytest.mark.parametrize(
    ("values", "further", "said"),
    [
        ([80, 90, 70, 85, 75], {}, ["Better built-in Distance is 20% lower", "100.0 → 80.0", "Lower in 5 of 5"]),
        ([150, 160, 140, 150, 150], {}, ["Worse built-in Distance is 50% higher", "Lower in 0 of 5"]),
        ([90, 120, 80, 115, 90], {}, ["No clear difference in distance between position.json and origin"]),
        ([50], {}, ["Better in one run", "One run each"]),
        ([80, 90, 70, 85, 75], {"gridlock": True}, ["Better, with a warning", "5 of 5 runs ended in gridlock"]),
        ([None], {"feasible": False}, ["1 of 1 result broke the limits"]),
    ],
)
def test_the_page_opens_with_the_answer(tmp_path, values, further, said):
    write_run(tmp_path, values, **further)
    page = text(report(tmp_path))
    assert [part for part in said if part not in page[:700]] == []


def test_runs_that_met_the_same_conditions_share_a_table_and_others_do_not(tmp_path):
    write_run(tmp_path / "a", [80, 90, 70, 85, 75])
    write_run(tmp_path / "b", [40, 45, 35])
    write_run(tmp_path / "c", [99, 99], scenario="elsewhere")
    page = text(report(tmp_path / "a", tmp_path / "b", out=tmp_path))
    assert "60% lower with b than with origin" in page
    assert "50% lower That is a" in page
    assert "same 3 random seeds" in page
    page = text(report(*(tmp_path / name for name in "abc"), out=tmp_path))
    assert "different conditions" in page
    assert page.count(" baseline 1") == 2


def test_an_unfinished_run_shows_its_curve_without_the_steps_that_it_went_back_on(tmp_path):
    RunFolder.create(tmp_path, "tests.toy:ToyJob", ToySettings(), product="position.json")
    Trial(0, 0, 0, {}).save(tmp_path)
    for attempt, points in enumerate([{0: 9, 10: 8, 20: 7}, {10: 6, 15: 5}]):
        with SummaryWriter(str(tmp_path / "tensorboard" / "trial-000"), filename_suffix=f".{attempt}") as writer:
            for step, value in points.items():
                writer.add_scalar("validation_cost", value, step)
                writer.add_scalar("learners/loss", 0, step)
    [chart] = Case.read(tmp_path, "run").curves
    assert (chart.series[0].x, chart.series[0].y) == ([0, 10, 15], [9, 6, 5])
    assert "no results yet" in text(report(tmp_path))


def test_a_jobs_exhibits_are_kept_for_later_and_stay_text(tmp_path):
    class Showing(ToyJob):
        def exhibits(self, run, recordings):
            line = Series(name=MARKUP, x=[0, 1, 2, 3, 4], y=[0, 1, math.nan, 1, 0])
            yield Chart(title=MARKUP, x_label=MARKUP, y_label=MARKUP, series=[line])
            yield Table(title=MARKUP, header=[MARKUP], rows=[[MARKUP], [1.5], [None]])

    write_run(tmp_path, [80, 90], Showing(ToySettings()))
    first = (tmp_path / "report.html").read_text("utf-8")
    assert report(tmp_path).read_text("utf-8") == first
    assert "<img" not in first
    assert first.count("&lt;/script&gt;&lt;img") == 8
    assert re.search(r'class="series line" d="M[^ML]+L[^ML]+M[^ML]+L[^ML]+"', first)


def test_a_failure_to_draw_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(ToyJob, "exhibits", lambda *_: 1 / 0)
    result = evaluate("built-in", "origin", job="tests.toy:ToyJob", seeds=2, out=tmp_path)
    assert "ZeroDivisionError" in str(result)
    assert RunFolder(tmp_path).rows() == result.rows
    assert "Distance is 3.50 with origin" in text(tmp_path / "report.html")


def test_mistakes_are_one_line_and_no_other_file_is_replaced(tmp_path):
    with pytest.raises(UserError, match="not a run folder"):
        report(tmp_path)
    write_run(tmp_path, [80], ToyJob(ToySettings()))
    with pytest.raises(UserError, match="is not a report"):
        report(tmp_path, out=tmp_path / "results.jsonl")
    assert len(RunFolder(tmp_path).rows()) == 2
    for content, message in ((json.dumps({"format": 99}), "newer Greenband"), ('{"format": 1, "cap', "damaged")):
        (tmp_path / "findings.json").write_text(content)
        with pytest.raises(UserError, match=message):
            report(tmp_path)
    (tmp_path / "results.jsonl").write_text('{"controller": "origin"}\n')
    (tmp_path / "findings.json").unlink()
    with pytest.raises(UserError, match="damaged or incomplete"):
        report(tmp_path)


def test_bus_networks_are_mapped_and_listed(tmp_path):
    result = evaluate("cities", "random-routes", seeds=1, draws=1, out=tmp_path)
    assert "recording" not in result.rows[0]
    assert 'src="data:image/png;base64,iVBOR' in (tmp_path / "report.html").read_text("utf-8")
    assert "stop by stop" in text(tmp_path / "report.html")
