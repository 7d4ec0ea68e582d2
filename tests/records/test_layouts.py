"""Tables that are not a row per visit: merged cells, columns per visit, and visits that have names."""

import random

import pytest

from cgtkg.schemas.errors import UserError
from support.records import build

HEADER = "patient_id,visit_date,relation,entity\n"
FILLED = "extends: facts\nsources: {facts: {fill_down: [patient_id, visit_date]}}"


def test_merged_cells_give_the_graph_of_the_full_table(tmp_path):
    draw = random.Random(0)
    full, merged = [], []
    for patient in range(9):
        for visit in range(draw.randrange(1, 4)):
            for fact in range(draw.randrange(1, 4)):
                code, day, rest = f"p{patient}", f"2020-0{visit + 1}-01", f"diagnosis,d{draw.random()}\n"
                full.append(f"{code},{day},{rest}")
                merged.append(f"{'' if visit or fact else code},{' ' if fact else day},{rest}")
    built = build(tmp_path / "merged", FILLED, facts=HEADER + "".join(merged))
    assert built.facts() == build(tmp_path / "full", facts=HEADER + "".join(full)).facts()
    assert built.notices == {"filled_down": len(full) - 9}


def test_nothing_is_filled_into_another_patient_or_file_or_past_a_malformed_row(tmp_path):
    rows = "p,2020-01-01,sign,a\nq,,sign,b\nr,2020-01-01,sign,c,surplus\n,,sign,d\ns,2020-01-01,sign,e\n"
    built = build(tmp_path, FILLED, a=HEADER + rows, b=HEADER + ",,sign,f\n")
    assert [(who, what) for who, _, _, what in built.facts()] == [("p", "a"), ("s", "e")]
    assert [(file, row) for file, row, _, _ in built.quarantine] == [
        ("a.csv", 3),
        ("a.csv", 4),
        ("a.csv", 5),
        ("b.csv", 2),
    ]


WIDE = """
    sources:
      a:
        wide_visits: [1, 2, 10]
        patient_id: id
        visit_date: day_<visit>
        facts: {diagnosis: {code: dx_<visit>}, habit: {flag: smoker_v<visit>}}
"""
ROWS = """
    id,day_1,dx_1,smoker_v1,day_2,dx_2,smoker_v2,day_10,dx_10,smoker_v10
    p,13/01/2020,a,yes,01/02/2020,b,no,01/03/2020,c,yes
    q,14/01/2020,a,,,,,,,
    r,15/01/2020,a,,soon,b,,,,
    s,,,,,,,,,
    t,too,few
    q,14/01/2020,a,,,,,,,
"""


def test_columns_per_visit_become_visits_and_each_row_has_one_outcome(tmp_path):
    built = build(tmp_path, WIDE, a=ROWS)
    assert built.history("p") == [{"a", "smoker"}, {"b"}, {"c", "smoker"}]
    assert built.visits("p", "days_since_previous") == [None, 19, 29]
    assert built.quarantine == [("a.csv", 4, "day_2", "unreadable_date"), ("a.csv", 6, None, "malformed_row")]
    assert built.ledger("a.csv") == {4: "partly_used", 5: "empty", 6: "quarantined", 7: "duplicate"}
    assert (built.summary["rows"], built.unsure, built.account_balances()) == (6, {"r"}, True)


def test_without_dates_the_columns_order_numbers_the_visits(tmp_path):
    built = build(tmp_path, WIDE.replace("visit_date: day_<visit>", ""), a=ROWS)
    assert (built.history("p", "diagnosis"), built.history("q")) == ([{"a"}, {"b"}, {"c"}], [{"a"}])
    assert "visit_without_facts" not in built.notices


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wide_visits: [1, 2, 10]", "", "add 'wide_visits'"),
        ("dx_<visit>", "dx_1", "source of its own"),
        ("10]", "3]", "day_3"),
    ],
)
def test_columns_per_visit_that_do_not_fit_are_refused(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        build(tmp_path, WIDE.replace(old, new), a=ROWS)


def test_named_visits_are_put_in_the_studys_order(tmp_path):
    events = ("month_12", "Baseline", "month_2", "unscheduled")
    export = "patient_id,visit_number,relation,entity\n" + "".join(f"p,{one},sign,{one}\n" for one in events)
    with pytest.raises(UserError, match="visit_order"):
        build(tmp_path, facts=export)
    built = build(tmp_path, "extends: facts\nsources: {facts: {visit_order: [baseline, month_2, month_12]}}")
    assert built.history("p") == [{"Baseline"}, {"month_2"}, {"month_12"}]
    assert built.quarantine == [("facts.csv", 5, "visit_number", "unreadable_number")]
