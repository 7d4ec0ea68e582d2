import json
from collections import Counter
from datetime import datetime

import pandas as pd
import pytest

from cgtkg.schemas.errors import UserError
from support.graphs import built, named_facts
from support.tables import write


def facts_of(folder, study):
    return named_facts(built(folder / "out", study, folder / "in").output)


def test_mimic_3_as_the_full_database_writes_it(tmp_path):
    tables = {
        "PATIENTS": "SUBJECT_ID,GENDER,DOB,DOD\n1,F,2100-01-01,\n",
        "ADMISSIONS": "SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME\n"
        "1,9,2150-01-01,2150-01-05\n1,2,2151-01-01,2151-01-05\n",
        "DIAGNOSES_ICD": "SUBJECT_ID,HADM_ID,ICD9_CODE\n1,9,0117\n1,2,117\n",
        "LABEVENTS": "SUBJECT_ID,HADM_ID,ITEMID,CHARTTIME,VALUE,VALUENUM,FLAG\n"
        "1,,5,2151-01-02,9,9,abnormal\n",
        "D_LABITEMS": "ITEMID,LABEL,FLUID\n5,Sodium,Blood\n",
    }
    for name, content in tables.items():
        write(tmp_path / "in" / f"{name}.csv", content)
    assert facts_of(tmp_path, "mimic") == {
        ("1", 1, "diagnosis", "ICD9:0117"),
        ("1", 2, "diagnosis", "ICD9:117"),
        ("1", 2, "lab_result", "Sodium (Blood): abnormal"),
    }


def test_omop_names_its_concepts_and_keeps_what_was_not_mapped(tmp_path):
    tables = {
        "person": "person_id,gender_concept_id,year_of_birth\n-1,8532,1970\n",
        "visit_occurrence": "visit_occurrence_id,person_id,visit_start_date,visit_end_date\n"
        "7,-1,2020-01-01,2020-01-03\n",
        "condition_occurrence": "person_id,visit_occurrence_id,condition_start_date,condition_concept_id,"
        "condition_source_value\n-1,7,2020-01-01,11,K29\n-1,,2020-01-02,0,local\n",
        "measurement": "person_id,visit_occurrence_id,measurement_date,measurement_concept_id,"
        "value_as_number,range_low,range_high\n-1,7,2020-01-01,12,0,1,2\n",
        "CONCEPT": 'concept_id\tconcept_name\n11\tGastritis\n13\t"Odd name\n12\tSodium\n',
    }
    for name, content in tables.items():
        write(tmp_path / "in" / f"{name}.csv", content)
    assert facts_of(tmp_path, "omop") == {
        ("-1", 1, "diagnosis", "OMOP:11 Gastritis"),
        ("-1", 1, "diagnosis", "local"),
        ("-1", 1, "lab_result", "OMOP:12 Sodium: low"),
    }


def test_meds_from_another_tool(tmp_path):
    events = [
        (None, "GENDER//F", None),
        (None, "RACE//unknown", None),
        (datetime(1970, 6, 1), "MEDS_BIRTH", None),
        (datetime(2020, 1, 1, 8), "HOSPITAL_ADMISSION//URGENT", 5),
        (datetime(2020, 1, 2, 8), "LOINC/2345-7", None),
        (datetime(2020, 1, 3, 8), "DIAGNOSIS//ICD//9//4019", 5),
        (datetime(2020, 3, 1, 8), "ICD10CM/K29.5", None),
        (datetime(2020, 3, 1, 9), "Glucose mg/dL", None),
    ]
    (tmp_path / "in/data/train").mkdir(parents=True)
    pd.DataFrame(events, columns=["time", "code", "hadm_id"]).assign(subject_id=3).to_parquet(
        tmp_path / "in/data/train/0.parquet"
    )
    assert facts_of(tmp_path, "meds") == {
        ("3", 1, "hospital_admission", "URGENT"),
        ("3", 1, "lab_result", "LOINC:2345-7"),
        ("3", 1, "diagnosis", "ICD9:4019"),
        ("3", 2, "diagnosis", "ICD10:K29.5"),
        ("3", 2, "event", "Glucose mg/dL"),
    }
    assert list(pd.read_parquet(tmp_path / "out/graph/visits.parquet")["age"]) == [49, 49]
    assert list(pd.read_parquet(tmp_path / "out/graph/patients.parquet")["sex"]) == ["F"]


def resources(link):
    """One patient's made-up record. `link` writes a reference to a type and an id."""

    def concept(system, code, display=None):
        return {"coding": [{"system": system, "code": code, "display": display}]}

    def resource(kind, name, at=None, **fields):
        about = {"subject": link("Patient", "p"), "encounter": at and link("Encounter", at)}
        return {"resourceType": kind, "id": name} | about | fields

    gastritis = concept("http://hl7.org/fhir/sid/icd-10-cm", "K29.5", "Gastritis")
    gastritis["coding"].insert(0, {"system": "urn:local", "code": "1"})
    ulcer, drug = {"text": "Ulcer"}, {"resourceType": "Medication", "id": "own", "code": {"text": "Iron"}}
    return [
        {
            "resourceType": "Patient",
            "id": "p",
            "gender": "female",
            "birthDate": "1970-06",
            "name": [{"text": "Secret"}],
        },
        resource(
            "Encounter",
            "late",
            period={"start": "2020-03-01"},
            diagnosis=[{"condition": link("Condition", "c4")}],
        ),
        resource("Encounter", "stay", period={"start": "2020-01-02T08:00:00+08:00", "end": "2020-01-05"}),
        resource("Encounter", "before", period={"start": "2020-01-01"}, partOf=link("Encounter", "stay")),
        resource("Condition", "c1", "before", code=gastritis),
        resource("Condition", "c2", "stay", code=ulcer, verificationStatus=concept("x", "refuted")),
        resource("Condition", "c3", "stay", code=ulcer, verificationStatus=concept("x", "entered-in-error")),
        resource("Condition", "c4", code=ulcer),
        {"resourceType": "Medication", "id": "m", "code": concept("rxnorm", "7646", "Omeprazole")},
        resource("MedicationRequest", "r1", "late", medicationReference=link("Medication", "m")),
        resource(
            "MedicationRequest", "r2", "late", medicationReference={"reference": "#own"}, contained=[drug]
        ),
        resource(
            "MedicationRequest",
            "r3",
            "late",
            medicationCodeableConcept={"text": "Aspirin"},
            doNotPerform=True,
        ),
        resource(
            "Observation",
            "o1",
            code=concept("http://loinc.org", "6690-2", "WBC"),
            effectiveDateTime="2020-01-03T08:00:00+08:00",
            valueQuantity={"value": 11.2},
            referenceRange=[{"low": {"value": 3.5}, "high": {"value": 9.5}}],
        ),
        resource(
            "Observation",
            "o2",
            "late",
            code={"text": "Mood"},
            valueString="ok",
            category=[concept("x", "survey")],
        ),
    ]


FHIR_FACTS = {
    ("p", 1, "diagnosis", "ICD10:K29.5 Gastritis"),
    ("p", 1, "no_diagnosis", "Ulcer"),
    ("p", 1, "lab_result", "LOINC:6690-2 WBC: high"),
    ("p", 2, "diagnosis", "Ulcer"),
    ("p", 2, "medication", "Omeprazole"),
    ("p", 2, "medication", "Iron"),
}


def test_fhir_bundles(tmp_path):
    entries = [
        {"fullUrl": f"urn:uuid:x-{resource['id']}", "resource": resource}
        for resource in resources(lambda kind, name: {"reference": f"urn:uuid:x-{name}"})
    ]
    write(tmp_path / "in/p.json", json.dumps({"resourceType": "Bundle", "entry": entries}, indent=1))
    write(tmp_path / "in/manifest.json", '{"output": []}')
    assert facts_of(tmp_path, "fhir") == FHIR_FACTS


def test_fhir_ndjson_with_a_line_cut_short(tmp_path):
    lines = [
        json.dumps(r)
        for r in resources(lambda kind, name: {"reference": f"https://h/{kind}/{name}/_history/2"})
    ]
    write(tmp_path / "in/all.ndjson", "\n".join([*lines, "", lines[4][:-20]]))
    assert facts_of(tmp_path, "fhir") == FHIR_FACTS
    quarantine = pd.read_parquet(tmp_path / "out/audit/quarantine.parquet")
    assert quarantine[["sheet", "row", "rule"]].values.tolist() == [["Condition", 16, "malformed_row"]]
    assert not pd.read_parquet(tmp_path / "out/graph/patients.parquet")["order_is_sure"].any()


@pytest.mark.parametrize(
    ("content", "message"),
    [('{\n"secret": ', "line 3: not valid JSON"), ('{"a": 1}', "holds no FHIR resources")],
)
def test_json_that_is_no_fhir_is_refused(tmp_path, content, message):
    write(tmp_path / "in/a.json", content)
    with pytest.raises(UserError, match=message):
        facts_of(tmp_path, "fhir")


def per_relation(facts):
    return Counter(relation for _, _, relation, _ in facts)


def test_the_mimic_4_demo_in_time_order_and_under_ccs(tmp_path, reference_data):
    facts = named_facts(built(tmp_path / "out", "mimic", reference_data / "mimic4-demo").output)
    tables = reference_data / "mimic4-demo/hosp"
    stays = pd.read_csv(tables / "admissions.csv.gz", dtype=str).sort_values("admittime")
    stays["visit"] = stays.groupby("subject_id").cumcount() + 1
    coded = pd.read_csv(tables / "diagnoses_icd.csv.gz", dtype=str).merge(stays)
    expected = {
        (row.subject_id, row.visit, f"ICD{row.icd_version}:{row.icd_code}") for row in coded.itertuples()
    }
    assert {
        (p, visit, name.split()[0]) for p, visit, relation, name in facts if relation == "diagnosis"
    } == expected
    assert (len({fact[:2] for fact in facts}), per_relation(facts)["diagnosis"]) == (275, 4_506)

    keys = {
        "extends": "mimic",
        "sources": {"labs": None, "prescriptions": None},
        "crosswalks": {
            "diagnosis": [{"file": str(path)} for path in sorted((reference_data / "ccs").iterdir())]
        },
    }
    output = built(tmp_path / "ccs", write(tmp_path / "ccs.yaml", json.dumps(keys)), tables).output
    assert all(
        name.startswith("CCS ") for _, _, relation, name in named_facts(output) if relation == "diagnosis"
    )
    notices = pd.read_parquet(output / "records/notices.parquet").set_index("notice")
    assert list(notices.loc["not_in_crosswalk", ["count", "total"]]) == [0, 4_506]


def test_the_mimic_4_demo_as_fhir_adds_the_emergency_stays(tmp_path, reference_data):
    facts = named_facts(built(tmp_path / "out", "fhir", reference_data / "mimic4-demo-fhir").output)
    stays = pd.read_json(reference_data / "mimic4-demo-fhir/MimicEncounterED.ndjson.gz", lines=True)
    conditions = pd.read_json(reference_data / "mimic4-demo-fhir/MimicConditionED.ndjson.gz", lines=True)
    not_admitted = set("Encounter/" + stays["id"][stays["partOf"].isna()])
    apart = {
        (row.encounter["reference"], str(row.code["coding"]))
        for row in conditions.itertuples()
        if row.encounter["reference"] in not_admitted
    }
    assert per_relation(facts)["diagnosis"] == 4_506 + 233 + len(apart)
    assert len({fact[:2] for fact in facts}) == 275 + len(not_admitted)


@pytest.mark.parametrize(
    ("study", "folder", "diagnoses"),
    [
        ("mimic", "mimic3-demo", 1_761),
        ("omop", "mimic4-demo-omop", 4_150),
        ("fhir", "synthea-bulk-fhir", 555),
    ],
)
def test_the_other_public_sets_build(tmp_path, reference_data, study, folder, diagnoses):
    facts = named_facts(built(tmp_path / "out", study, reference_data / folder).output)
    assert per_relation(facts).keys() == {"diagnosis", "medication", "procedure"}
    assert per_relation(facts)["diagnosis"] == diagnoses
    assert pd.read_parquet(tmp_path / "out/audit/quarantine.parquet").empty
