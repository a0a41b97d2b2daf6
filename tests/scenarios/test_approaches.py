import unicodedata

import numpy as np
import pytest

from greenband.errors import UserError
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case, draw_arrivals
from greenband.scenarios.eco.load import load_contexts

TABLE = """\
intersection_id,lane,num_lane,slope,lane_length,speed_limit,raw_AADT_per_lane,signal_time_ratio
7,A,2,0.02,250.5,13.4,5000,0.5
7,B,0,0,100,13.4,5000,0.5
7,C,1,0,100,13.4,90000,0.5
7,D,1,0,100,13.4,5000,0
8,A,1,0,100,13.4,15000,0.2
8,B,1,0,,13.4,5000,0.5
"""


def test_a_third_of_the_generated_approaches_is_heavy_and_a_fifth_is_held_out():
    contexts = load_contexts("eco-600")
    assert (len(contexts.training), len(contexts.judged)) == (480, 120)
    assert not {each[:-1] for each in contexts.training} & {each[:-1] for each in contexts.judged}
    for part in (contexts.training, contexts.judged):
        heavy = [each for each in part if each.heavy]
        assert 3 * len(heavy) == len(part)
        assert all(675 <= each.inflow_vph <= 900 and {each.green_s, each.red_s} <= set(range(25, 31)) for each in heavy)
        assert not any(each.fault() for each in part)


@pytest.mark.parametrize(
    "text",
    [TABLE, "\ufeffApproaches, 2024\n\n" + TABLE.upper().replace(",", ";").replace(".", ",")],
    ids=["plain", "saved"],
)
def test_rows_that_cannot_be_simulated_are_listed_with_the_reason(tmp_path, text):
    (tmp_path / "roads.csv").write_text(text, encoding="utf-8")
    contexts = load_contexts(tmp_path / "roads.csv")
    [approach] = contexts.judged
    assert approach[:7] == pytest.approx((250.5, 2, 0.02, 13.4, 420, 45, 41))
    reasons = ["number of lanes is 0", "flow in vehicles an hour", "green share is 0", "3.5 times", "not a number"]
    assert all(reason in line for reason, line in zip(reasons, contexts.skipped, strict=True))


def test_the_first_training_approaches_of_a_sorted_table_span_it(tmp_path):
    rows = [f"{number},A,1,0,{100 + number},13.4,5000,0.5" for number in range(300)]
    (tmp_path / "roads.csv").write_text("\n".join([TABLE.splitlines()[0], *rows]))
    contexts = load_contexts(tmp_path / "roads.csv")
    assert sorted(contexts.training) == contexts.judged
    assert np.mean([each.length_m for each in contexts.training[:60]]) == pytest.approx(250, abs=25)


def test_a_table_without_flows_is_refused(tmp_path):
    (tmp_path / "roads.csv").write_text(TABLE.replace("raw_AADT_per_lane", "other"))
    with pytest.raises(UserError, match="no column raw_AADT_per_lane"):
        load_contexts(tmp_path / "roads.csv")


@pytest.mark.parametrize(
    ("column", "heading", "unit"),
    [
        ("speed_limit", "Speed limit (mph)", "metres a second"),
        ("speed_limit", "speed_limit [km/h]", "metres a second"),
        ("lane_length", "length_ft", "metres"),
        ("slope", "Grade %", "rise over run"),
        ("slope", "slope_percent", "rise over run"),
    ],
)
def test_a_column_in_another_unit_is_refused(tmp_path, column, heading, unit):
    (tmp_path / "roads.csv").write_text(TABLE.replace(column, heading))
    with pytest.raises(UserError, match=f"to {unit}, and name it {column}"):
        load_contexts(tmp_path / "roads.csv")


def test_headings_in_words_and_accents_as_macos_saves_them_change_nothing(tmp_path):
    row = "\nMüller,1,200,13,500,0.5,60\n"
    plain = "name,lanes,length_m,limit_mps,inflow_vph,green_share,cycle_s" + row
    typed = "Name,Lanes,Length (m),Speed limit (m/s),Inflow,Green share,Cycle length (s)" + row
    (tmp_path / "plain.csv").write_text(plain, encoding="utf-8")
    (tmp_path / "typed.csv").write_text(unicodedata.normalize("NFD", typed), encoding="utf-8")
    [approach] = load_contexts(tmp_path / "typed.csv").judged
    assert [approach] == load_contexts(tmp_path / "plain.csv").judged
    assert approach.cycle_s == 60


def test_adoption_changes_only_who_is_equipped():
    approach = Approach(300, 4, 0, 14, 800, 30, 30)
    few, many = (draw_arrivals(Case(approach, adoption, 0, 3600), seed=1) for adoption in (0.2, 0.6))
    assert len(few) == pytest.approx(3200, rel=0.04)
    assert all(np.array_equal(few[name], many[name]) for name in ("due_s", "lane", "speed_factor"))
    assert few["equipped"].mean() == pytest.approx(0.2, abs=0.02)
    assert many["equipped"][few["equipped"]].all()
