"""The built-in studies must give the deaths and allergies that a forecast heeds."""

import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cgtkg.schemas.tables.history import CAUTIONS, as_read
from support.records import build
from support.tables import write

EXPORTS = {
    "omop": {
        "person": "person_id,gender_concept_id,year_of_birth\n1,8507,1950\n2,8532,1960",
        "death": "person_id,death_date\n2,2021-01-01",
        "visit_occurrence": "person_id,visit_occurrence_id,visit_start_date,visit_end_date\n1,1,2020-01-05,",
        "condition_occurrence": (
            "person_id,visit_occurrence_id,condition_start_date,condition_concept_id\n1,1,,7"
        ),
    },
    "mimic": {
        "patients": "subject_id,gender,dod\n1,M,\n2,F,2151-01-01",
        "admissions": "subject_id,hadm_id,admittime,dischtime\n1,1,2150-01-05,2150-01-07",
        "diagnoses_icd": "subject_id,hadm_id,icd_code,icd_version\n1,1,K295,10",
    },
}


def cautions(built):
    return [tuple(row.values()) for row in built.rows(as_read(CAUTIONS))]


@pytest.mark.parametrize("study", EXPORTS)
def test_a_death_is_kept(study, tmp_path):
    assert cautions(build(tmp_path, f"extends: {study}", **EXPORTS[study])) == [("2", "death", None)]


def test_meds_gives_deaths(tmp_path):
    events = {"subject_id": [1, 2], "time": [datetime(2020, 1, 5)] * 2, "code": ["ICD10//K295", "MEDS_DEATH"]}
    (tmp_path / "input/data").mkdir(parents=True)
    pq.write_table(pa.table(events), tmp_path / "input/data/0.parquet")
    assert cautions(build(tmp_path, "extends: meds")) == [("2", "death", None)]


def test_fhir_gives_deaths_without_a_date_and_allergies_without_a_visit(tmp_path):
    def allergy(words, code="1", **elements):
        coding = {"system": "http://snomed.info/sct", "code": code, "display": words}
        about = {"resourceType": "AllergyIntolerance", "id": words, "patient": {"reference": "Patient/1"}}
        return about | {"code": {"coding": [coding]}, "category": ["medication"]} | elements

    subject = {"subject": {"reference": "Patient/1"}}
    resources = [
        {"resourceType": "Patient", "id": "1", "deceasedBoolean": False},
        {"resourceType": "Patient", "id": "2", "deceasedBoolean": True},
        {"resourceType": "Patient", "id": "3", "deceasedDateTime": "2021-03"},
        {"resourceType": "Encounter", "id": "e", "period": {"start": "2020-01-05"}} | subject,
        {"resourceType": "Condition", "id": "c", "recordedDate": "2020-01-05", "code": {"text": "flu"}}
        | subject,
        allergy("Penicillin", recordedDate="2020-01-05"),
        allergy("Aspirin", encounter={"reference": "Encounter/long-ago"}),
        allergy("Codeine", verificationStatus={"coding": [{"code": "refuted"}]}),
        allergy("No known allergy", "716186003"),
    ]
    write(tmp_path / "input/all.ndjson", "\n".join(map(json.dumps, resources)))
    built = build(tmp_path, "extends: fhir")
    assert cautions(built) == [
        ("1", "allergy", "Aspirin"),
        ("1", "allergy", "Penicillin"),
        ("2", "death", None),
        ("3", "death", None),
    ]
    assert (built.history("1", "allergy"), built.quarantine) == ([{"Penicillin"}], [])
