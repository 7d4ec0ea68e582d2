"""The OMOP Common Data Model, on made-up rows."""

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
