"""The standards' public samples."""

import json
from collections import Counter

import pandas as pd
import pytest

from support.graphs import built, named_facts
from support.tables import write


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
    orders = pd.read_csv(tables / "prescriptions.csv.gz", dtype=str).query("drug_type != 'BASE'")
    medicines = {(row.hadm_id, " ".join(row.drug.casefold().split())) for row in orders.itertuples()}
    assert per_relation(facts)["medication"] == len(medicines) == 7_286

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
