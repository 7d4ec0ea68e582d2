"""How a hospital's tables meet in visits. Each patient is named for what their records contain."""

from datetime import date, datetime

import pytest

from cgtkg.schemas.tables.graph import LATE_QUADRUPLES
from cgtkg.schemas.tables.records import SUSPECTS
from support.records import build

STUDY = """
    sources:
      people: {file: people, patient_id: who, sex: sex, birth: born, death: died}
      stays:
        file: stays
        unless: {status: cancelled}
        patient_id: who
        visit_id: stay
        visit_date: from
        visit_end: to
        part_of: parent
      diagnoses: {file: diagnoses, patient_id: who, visit_id: stay, facts: {diagnosis: {code: code}}}
      labs: {file: labs, patient_id: who, visit_id: stay, time: taken, facts: {lab_result: {code: test}}}
      biopsies:
        file: biopsies
        patient_id: who
        time: reported
        attach: {to: previous, within_days: 7}
        facts: {pathology: {code: finding}}
      screening:
        file: screening
        patient_id: who
        time: taken
        attach: {to: next, within_days: 7}
        facts: {lab_result: {code: test}}
      absent: {file: nowhere, optional: true, patient_id: who, time: day, facts: {sign: {code: sign}}}
"""
PEOPLE = """
    who,sex,born,died
    reversed,女,1960-02-01,
    masked,M,1820-01-01,
    dead,M,1950,2020-01-15
    twice,F,1970,
    twice,F,1970,
    never seen,F,1980,
    two sexes,F,,
    two sexes,M,someday,
"""
STAYS = """
    who,stay,from,to,parent,status
    reversed,9,2020-01-10,,,
    reversed,2,2020-03-10,,,
    same start,a,2020-01-01 08:00,,,
    same start,b,2020-01-01 08:00,,,
    same start,c,2020-01-01 15:00,,,
    hollow,a,2020-01-01,,,
    hollow,b,2020-02-01,,,
    hollow,c,2020-03-01,,,
    nested,ward,2020-01-01 10:00,2020-01-09,,
    nested,icu,2020-01-03 10:00,2020-01-09 06:00,,
    nested,again,2020-01-09 20:00,2020-01-12,,
    child,er,2019-12-31 22:00,2020-01-01 01:00,ward,
    child,scan,2019-12-31 23:00,,er,
    child,ward,2020-01-01 02:00,2020-01-05,,
    backwards,a,2020-01-05,2020-01-01,,
    open,a,2020-01-01,2099-12-31,,
    open,b,2020-02-01,9999-12-31,,
    masked,a,2120-06-01,,,
    dead,a,2020-02-01,,,
    twice,a,2020-01-01,,,
    twice,a,2020-01-01,,,
    two sexes,a,2020-01-01,,,
    labs,a,2020-01-01 10:00,2020-01-05 12:00,,
    labs,b,2020-02-01 09:00,,,
    labs,c,2020-02-01 14:00,,,
    lost,a,2020-01-01 09:00,,,
    lost,b,2020-01-01 14:00,,,
    undated,a,2020-01-01,,,
    undated,b,sometime,,,
    cancelled,a,2020-01-01,,,
    cancelled,b,2020-02-01,,,Cancelled
    late,a,2020-01-01,,,
    late,b,2020-02-01,,,
"""
# Each stay has its own id as a diagnosis, but for the one that is to have no fact.
DIAGNOSES = "who,stay,code\n" + "".join(
    f"{who},{stay},{stay}\n"
    for who, stay, *_ in (line.strip().split(",") for line in STAYS.strip().splitlines()[1:])
    if (who, stay) != ("hollow", "b")
)
LABS = """
    who,stay,taken,test
    labs,,2020-01-03 04:00,in the span
    labs,,2020-01-01 07:00,before admission
    labs,,2020-02-01 09:30,after the morning visit
    labs,,2020-02-01,on the day
    labs,,2020-01-20,between
    labs,,,at no time
    labs,gone,2020-01-04,stray
    labs,a.0,2020-01-02,near miss
    lost,gone,2020-01-01,ambiguous
    late,a,2020-01-06,cited late
    late,b,never,cited undated
"""
BIOPSIES = """
    who,reported,finding
    late,2020-01-06,five days on
    late,2020-01-09,eight days on
    late,2020-02-01,on the day
    late,2020-02-03,on the day
"""
SCREENING = "who,taken,test\nlate,2020-01-28,ahead\nlate,2020-01-20,too early\n"
EXPORTS = {
    "people": PEOPLE,
    "stays": STAYS,
    "diagnoses": DIAGNOSES,
    "labs": LABS,
    "biopsies": BIOPSIES,
    "screening": SCREENING,
}


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    return build(tmp_path_factory.mktemp("hospital"), STUDY, **EXPORTS)


@pytest.mark.parametrize(
    ("patient", "visits"),
    [
        ("reversed", [{"9"}, {"2"}]),
        ("same start", [{"a", "b"}, {"c"}]),
        ("hollow", [{"a"}, {"c"}]),
        ("nested", [{"ward", "icu"}, {"again"}]),
        ("child", [{"er", "scan", "ward"}]),
        ("backwards", [{"a"}]),
        ("open", [{"a"}, {"b"}]),
        ("dead", [{"a"}]),
        ("undated", [{"a"}]),
        ("cancelled", [{"a"}]),
    ],
)
def test_stays_become_visits(hospital, patient, visits):
    assert hospital.history(patient, "diagnosis") == visits


def test_days_are_counted_between_the_visits_that_stand(hospital):
    assert hospital.visits("hollow", "days_since_previous") == [None, 60]
    assert hospital.visits("hollow", "day") == [date(2020, 1, 1), date(2020, 3, 1)]


def test_a_lab_joins_the_visit_whose_span_or_day_holds_it(hospital):
    assert hospital.history("labs", "lab_result") == [
        {"in the span", "before admission", "stray", "near miss"},
        {"after the morning visit"},
        {"on the day"},
    ]


def test_results_attach_to_a_near_visit_and_are_late_if_it_is_over(hospital):
    assert hospital.history("late", "pathology") == [{"five days on"}, {"on the day"}]
    assert hospital.history("late", "lab_result") == [{"cited late"}, {"ahead", "cited undated"}]
    assert hospital.facts(LATE_QUADRUPLES) == [
        ("late", 1, "lab_result", "cited late"),
        ("late", 1, "pathology", "five days on"),
    ]


def test_a_row_whose_visit_is_unknown_takes_its_patient_out_of_the_cohorts(hospital):
    assert hospital.unsure == {"lost", "undated"}
    assert hospital.quarantine == [
        ("diagnoses.csv", 29, "stay", "unknown_visit"),
        ("labs.csv", 10, "stay", "unknown_visit"),
        ("labs.csv", 12, "taken", "unreadable_date"),
        ("people.csv", 9, "born", "unreadable_date"),
        ("stays.csv", 30, "from", "unreadable_date"),
    ]


def test_every_row_is_accounted_for(hospital):
    outside = "outside_any_visit"
    assert hospital.ledger("people.csv") == {6: "duplicate", 7: outside, 9: "partly_used"}
    assert hospital.ledger("stays.csv") == {8: "empty", 22: "duplicate", 30: "quarantined", 32: "left_out"}
    assert hospital.ledger("diagnoses.csv") == {21: "duplicate", 29: "quarantined", 31: "left_out"}
    assert hospital.ledger("labs.csv") == {6: outside, 7: outside, 10: "quarantined", 12: "partly_used"}
    assert hospital.ledger("biopsies.csv") == {3: outside, 5: "duplicate"}
    assert hospital.account_balances()


def test_what_a_rule_settled_is_counted(hospital):
    assert hospital.notices == {
        "same_start": 1,
        "nested_visit": 3,
        "visit_without_facts": 1,
        "end_before_start": 1,
        "overlong_stay": 1,
        "visit_after_death": 1,
        "age_capped": 1,
        "implausible_age": 1,
        "conflicting_sex": 1,
        "patient_without_visit": 1,
        "placed_by_time": 2,
        "attached": 3,
        "outlying_date": 1,
        "unshared_patient": 1,
    }


def test_the_cases_behind_the_counts_can_be_looked_up(hospital):
    assert [(case["notice"], case["code"], case["start"]) for case in hospital.rows(SUSPECTS)] == [
        ("age_capped", "masked", datetime(2120, 6, 1)),
        ("conflicting_sex", "two sexes", None),
        ("end_before_start", "backwards", datetime(2020, 1, 5)),
        ("implausible_age", "masked", datetime(2120, 6, 1)),
        *[("nested_visit", "child", datetime(2019, 12, 31, 22))] * 2,
        ("nested_visit", "nested", datetime(2020, 1, 3, 10)),
        ("outlying_date", "masked", datetime(2120, 6, 1)),
        ("overlong_stay", "open", datetime(2020, 1, 1)),
        ("patient_without_visit", "never seen", None),
        ("same_start", "same start", datetime(2020, 1, 1, 8)),
        ("visit_after_death", "dead", datetime(2020, 2, 1)),
        ("visit_without_facts", "hollow", datetime(2020, 2, 1)),
    ]


def test_sex_and_age_come_from_the_table_of_patients(hospital):
    assert [hospital.patients[code]["sex"] for code in ("reversed", "two sexes", "labs")] == ["F", None, None]
    ages = {code: hospital.visits(code, "age") for code in ("reversed", "dead", "masked", "child")}
    assert ages == {"reversed": [59, 60], "dead": [70], "masked": [90], "child": [None]}


def test_as_of_leaves_out_what_came_later(tmp_path):
    earlier = build(tmp_path, STUDY + "    as_of: 2020-01-05", **EXPORTS)
    assert earlier.history("late") == [{"a"}]
    assert "reversed" not in earlier.patients
    assert set(earlier.ledger("biopsies.csv").values()) == {"left_out"}
    assert "five days on" not in earlier.all_text()
    assert earlier.account_balances()


def test_sheets_without_dates_meet_by_visit_number(tmp_path):
    study = """
        sources:
          a: {file: a, patient_id: id, visit_number: n, visit_date: day, facts: {symptom: {code: what}}}
          b: {file: b, patient_id: id, visit_number: n, facts: {medication: {code: what}}}
          c: {file: c, patient_id: id, age: age, age_in: year}
    """
    built = build(
        tmp_path,
        study,
        a="id,n,day,what\n7,1,2020-01-01,cough\n7,2,2022-01-01,fever\n",
        b="id,n,what\n7.0,第2次,aspirin\n7,3,insulin\n",
        c="id,age,year\n７,40,2019\n",
    )
    assert built.history("7") == [{"cough"}, {"fever", "aspirin"}]
    assert built.visits("7", "age") == [41, 43]
    assert built.quarantine == [("b.csv", 3, "n", "missing_visit")]


CITING = """
    sources:
      visits: {file: visits, patient_id: id, visit_id: stay, visit_date: day, facts: {symptom: {code: what}}}
      labs: {file: labs, visit_id: stay, time: day, facts: {lab_result: {code: what}}}
"""


def test_a_result_is_no_history_for_a_visit_that_began_before_it(tmp_path):
    built = build(
        tmp_path,
        CITING,
        visits="id,stay,day,what\np,a,2020-01-01,x\np,b,2020-01-04,x\np,c,2020-02-01,x\np,d,2020-01-08,\n",
        labs="stay,day,what\na,2020-01-03,in time\na,2020-01-04,that day\na,2020-01-09,overtaken\n",
    )
    assert built.history("p", "lab_result") == [{"in time"}, {"that day", "overtaken"}, set()]
    assert len(built.facts(LATE_QUADRUPLES)) == 3
    assert built.notices == {"attached": 2, "visit_without_facts": 1}


def test_a_table_without_patients_joins_the_visits_that_only_one_patient_has(tmp_path):
    built = build(
        tmp_path,
        CITING,
        visits="id,stay,day,what\n"
        + "".join(f"{pair},2020-01-01,x\n" for pair in ("p,a", "q,b", "r,b", "s,c")),
        labs="stay,day,what\na,,own\nb,,whose\ngone,,stray\nc,,one,too many\n",
    )
    assert [fact for fact in built.facts() if fact[2] == "lab_result"] == [("p", 1, "lab_result", "own")]
    assert [fault[1:] for fault in built.quarantine] == [
        (3, "stay", "unknown_visit"),
        (4, "stay", "unknown_visit"),
        (5, None, "malformed_row"),
    ]
    assert built.unsure == {"s"}
    assert built.account_balances()
