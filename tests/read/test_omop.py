"""The OMOP Common Data Model, on made-up rows."""

import pandas as pd
import pytest

from support.records import build

PERSON = "person_id,gender_concept_id,year_of_birth\n-1,8532,1970\n"
VISITS = "visit_occurrence_id,person_id,visit_start_date,visit_end_date\n7,-1,2020-01-01,2020-01-03\n"


def read(folder, **tables):
    return build(folder, "extends: omop", **{"person": PERSON, "visit_occurrence": VISITS} | tables)


def test_omop_names_its_concepts_and_keeps_what_was_not_mapped(tmp_path):
    built = read(
        tmp_path,
        condition_occurrence="""
            person_id,visit_occurrence_id,condition_start_date,condition_concept_id,condition_source_value
            -1,7,2020-01-01,11,K29
            -1,,2020-01-02,0,local
        """,
        measurement="""
            person_id,visit_occurrence_id,measurement_date,measurement_concept_id,value_as_number,range_low
            -1,7,2020-01-01,12,0,1
        """,
        CONCEPT='concept_id\tconcept_name\n11\tGastritis\n13\t"Odd name\n12\tSodium\n',
    )
    assert {fact[2:] for fact in built.facts()} == {
        ("diagnosis", "OMOP:11 Gastritis"),
        ("diagnosis", "local"),
        ("lab_result", "OMOP:12 Sodium: low"),
    }


CONDITIONS = """
    person_id,visit_occurrence_id,condition_start_date,condition_concept_id,condition_source_value,\
condition_source_concept_id,condition_status_concept_id
    -1,7.0,2020-01-01,0,K29.5,0.0,
    -1,7.0,2020-01-01,0.0,I10,0.0,0
    -1,7.0,2020-01-01,0,x,45.0,32902
    -1,7.0,2020-01-01,45,x,,
    -1,7.0,2020-01-01,11,x,,32906.0
    -1,7.0,2020-01-01,12,x,,32899
    -1,0,2021-01-01,13,x,,
"""


def test_concepts_are_whole_numbers_and_a_status_gives_the_relation(tmp_path):
    person = "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth\n-1,8532.0,1970,12.0,31\n"
    header = CONDITIONS.split()[0]
    built = read(tmp_path, person=person, condition_occurrence=f"{CONDITIONS}    {header}\n    ,,,,,,\n")
    assert {fact[2:] for fact in built.facts()} == {
        ("diagnosis", "K29.5"),
        ("diagnosis", "I10"),
        ("diagnosis", "OMOP:45"),
        ("no_diagnosis", "OMOP:11"),
        ("suspected_diagnosis", "OMOP:12"),
    }
    assert built.ledger("condition_occurrence.csv") == {5: "duplicate", 8: "outside_any_visit"}
    assert (built.visits("-1", "age"), built.patients["-1"]["sex"]) == ([49], "F")


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_measurement_is_read_with_its_operator_and_its_answer(tmp_path, form):
    columns = (
        "operator_concept_id value_as_number value_as_concept_id value_source_value range_low range_high"
    )
    results = [
        ("low", 4171756, 0.4, None, None, 0.4, 4),
        ("high", 4172704, 5, 0, None, 0, 5),
        ("normal", 4172703, 5, None, None, 0, 5),
        ("normal", 4171754, 5, None, None, 0, 5),
        ("<20", 4171756, 20, None, None, None, 10),
        ("low", 0, 0.4, None, "<0.4", 0.4, 4),
        ("positive", None, None, 9191, None, None, None),
        ("positive", None, 3.2, 45884084, "POS", None, None),
        ("cloudy", None, None, 0, "cloudy", None, None),
        ("OMOP:77", None, None, 77, None, None, None),
    ]
    table = pd.DataFrame(results, columns=["level", *columns.split()]).rename_axis("measurement_concept_id")
    table = table.set_index(table.index + 1).reset_index()
    table = table.assign(person_id=-1, visit_occurrence_id=7, measurement_date="2020-01-01")
    (tmp_path / "input").mkdir()
    getattr(table, f"to_{form}")(tmp_path / f"input/measurement.{form}", index=False)
    built = read(tmp_path, condition_occurrence=CONDITIONS)
    expected = {f"OMOP:{concept}: {level}" for concept, (level, *_) in enumerate(results, 1)}
    assert built.history("-1", "lab_result") == [expected]
