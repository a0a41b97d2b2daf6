import csv
import shutil
import xml.etree.ElementTree as ET
from statistics import fmean

import pytest

import greenband
from greenband.errors import UserError
from greenband.exports.sheets import write_sheet
from greenband.scenarios.lights import Phase, Program
from greenband.scenarios.programs import write_programs
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.scenarios.tools import run_tool
from tests.delivered import finished_run


def read_sheet(file):
    with open(file, encoding="utf-8-sig", newline="") as stream:  # noqa: PTH123
        return list(csv.DictReader(stream))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """Two lights with 42 s of green and 3 s of yellow each way. The first is called =c1r1."""
    sides = [Street(0, (200, 200)), Street(200, (200, 200))]
    config = write_street_grid(tmp_path_factory.mktemp("street"), "street", sides, [Street(0, (600, 400))], 300)
    network = config.with_name("street.net.xml")
    network.write_text(
        network.read_text().replace('tl="c1r1"', 'tl="=c1r1"').replace('Logic id="c1r1"', 'Logic id="=c1r1"')
    )
    return config


@pytest.fixture(scope="module")
def run(config, tmp_path_factory):
    def write(job, file):
        side, side_yellow, main, main_yellow = (phase.state for phase in job.scenario.lights[0].program.phases)
        red = "r" * len(side)
        phases = map(Phase, (side, side_yellow, red, main, main_yellow, red), (10, 3, 1, 30, 4, 2))
        write_programs(file, {"=c1r1": Program(tuple(phases), 57)})

    return finished_run(tmp_path_factory.mktemp("run"), "timing-plan", write, scenario=str(config))


def test_plain_sumo_with_the_exported_plan_has_the_reported_delay(config, run, tmp_path):
    exported = greenband.export(run, "sumo", tmp_path / "better.add.xml")
    assert "--additional-files better.add.xml" in exported.note
    counting = (
        "--tripinfo-output=trips.xml",
        "--tripinfo-output.write-unfinished",
        "--tripinfo-output.write-undeparted",
    )
    run_tool("sumo", "-c", config, "-a", exported.file, "--seed=0", "--time-to-teleport=-1", *counting, folder=tmp_path)
    trips = ET.parse(tmp_path / "trips.xml").findall("tripinfo")
    own, new = greenband.evaluate(config, "plan", run, seeds=1, cpus=1).rows
    delay_s = round(fmean(float(trip.get("timeLoss")) + float(trip.get("departDelay")) for trip in trips), 3)
    assert delay_s == new["delay_s"] != own["delay_s"]


def test_the_timing_sheet_sets_existing_beside_proposed(run):
    rows = read_sheet(greenband.export(run, "csv"))
    figures = ("cycle_s", "offset_s", "split_s", "green_s", "yellow_s", "red_clearance_s")
    assert [(row["junction"], row["phase"]) for row in rows] == [
        ("'=c1r1", "1"),
        ("'=c1r1", "2"),
        ("c2r1", "1"),
        ("c2r1", "2"),
    ]
    times_s = {
        side: [[int(row[f"{side}_{name}"]) for name in figures] for row in rows] for side in ("existing", "proposed")
    }
    assert times_s["existing"] == [[90, 0, 45, 42, 3, 0]] * 4
    assert times_s["proposed"] == [[50, 7, 14, 10, 3, 1], [50, 7, 36, 30, 4, 2], *times_s["existing"][2:]]
    assert "start of the green of phase 1" in rows[0]["offset_reference"]
    assert "from c0r1-c1r1: right, through, left (yields)" in rows[1]["movements"]


def test_a_plan_outside_its_run_needs_only_its_scenario(config, run, tmp_path):
    plan = shutil.copy(run / "plan.add.xml", tmp_path)
    with pytest.raises(UserError, match="name its network with scenario="):
        greenband.export(plan, "csv")
    assert read_sheet(greenband.export(plan, "csv", scenario=config)) == read_sheet(greenband.export(run, "csv"))


def test_a_nema_light_keeps_its_phase_numbers(tmp_path):
    def write(job, file):
        write_programs(file, job.space.programs(job.space.point(90, [each.own_s for each in job.space.cycles])))

    rows = read_sheet(greenband.export(finished_run(tmp_path, "timing-plan", write, scenario="corridor"), "csv"))
    first = [row for row in rows if row["junction"] == rows[0]["junction"]]
    assert {row["phase"] for row in first} == {"1+5", "2+6", "3+7", "4+8"}
    assert sum(float(row["proposed_split_s"]) for row in first) == float(first[0]["proposed_cycle_s"]) == 90


def test_mistakes_are_named_and_no_file_is_lost(run, tmp_path):
    (mine := tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(UserError, match="never overwritten"):
        greenband.export(run, "csv", mine)
    assert mine.read_text() == "mine"
    with pytest.raises(UserError, match="choose sumo or csv"):
        greenband.export(run, "onnx")
    with pytest.raises(UserError, match="cannot be served"):
        greenband.load(run)


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path):
    texts = ["=1+1", "+1", "-23#0", "@x", " =1", "a;=1", "<b>Süd</b>"]
    write_sheet(tmp_path / "sheet.csv", [{"text": text, "number": -1.5} for text in texts])
    rows = read_sheet(tmp_path / "sheet.csv")
    assert [row["text"] for row in rows] == ["'=1+1", "'+1", "'-23#0", "'@x", "' =1", "a;'=1", "<b>Süd</b>"]
    assert {row["number"] for row in rows} == {"-1.5"}
