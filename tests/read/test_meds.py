"""MEDS as other converters write it, on made-up events."""

import pandas as pd
import pytest

from cgtkg.pipelines.read.meds_codes import read_code
from support.records import build


def read(folder, events, *extras):
    """Each event is a time, a code and the `extras`."""
    (folder / "input/data/train").mkdir(parents=True)
    table = pd.DataFrame(events, columns=["time", "code", *extras]).assign(subject_id=3)
    for name in {"time", "end"} & set(table):
        table[name] = pd.to_datetime(table[name], format="ISO8601")
    table.to_parquet(folder / "input/data/train/0.parquet")
    return build(folder, "extends: meds")


def test_events_without_a_visit_id_join_a_stay_or_make_their_day_a_visit(tmp_path):
    events = [
        (None, "GENDER//F", None),
        (None, "EYES//brown", None),
        ("1970-06-01", "MEDS_BIRTH", None),
        ("2020-01-01 08:00", "HOSPITAL_ADMISSION//URGENT", 5),
        ("2020-01-02 08:00", "LOINC/2345-7", None),
        ("2020-01-03 08:00", "DIAGNOSIS//ICD//9//4019", 5),
        ("2020-03-01 08:00", "ICD10CM/K29.5", None),
        ("2020-03-01 09:00", "Glucose mg/dL", None),
    ]
    built = read(tmp_path, events, "hadm_id")
    assert {fact[1:] for fact in built.facts()} == {
        (1, "hospital_admission", "URGENT"),
        (1, "lab_result", "LOINC:2345-7"),
        (1, "diagnosis", "ICD9:4019"),
        (2, "diagnosis", "ICD10:K29.5"),
        (2, "event", "Glucose mg/dL"),
    }
    assert (built.visits("3", "age"), built.patients["3"]["sex"]) == ([49, 49], "F")


@pytest.mark.parametrize("sex", ["Gender/F", "MIMIC_IV_Gender/F"])
def test_what_meds_etl_dates_at_birth_is_no_visit(tmp_path, sex):
    at_birth = ["MEDS_BIRTH", sex, "Race/5", "Ethnicity/Not Hispanic", "PPI/Handedness"]
    at_visit = [
        "RxNorm Extension/OMOP1",
        "MIMIC_IV_Drug/Heparin",
        "MIMIC_IV_LABITEM/50912",
        "MIMIC_IV_Race/X",
    ]
    events = [("1970-01-01", code, None) for code in at_birth]
    built = read(tmp_path, events + [("2020-01-05", code, 7) for code in at_visit], "visit_id")
    assert {fact[1:] for fact in built.facts()} == {
        (1, "medication", "RxNorm Extension:OMOP1"),
        (1, "medication", "Heparin"),
        (1, "lab_result", "50912"),
    }
    assert (built.visits("3", "age"), built.patients["3"]["sex"]) == ([50], "F")


def test_meds_etl_says_each_event_s_table_and_each_stay_s_end(tmp_path):
    events = [
        ("2020-01-05", "Visit/IP", 7, "visit", "2020-01-09"),
        ("2020-01-05", "SNOMED/1", 7, "condition", "2020-06-01"),
        ("2020-01-05", "SNOMED/2", 7, "procedure", None),
        ("2020-01-08", "local/3", None, "measurement", None),
        ("2020-02-01", "SNOMED/4", None, "observation", None),
    ]
    assert {fact[1:] for fact in read(tmp_path, events, "visit_id", "table", "end").facts()} == {
        (1, "visit", "Visit:IP"),
        (1, "diagnosis", "SNOMED:1"),
        (1, "procedure", "SNOMED:2"),
        (1, "lab_result", "local:3"),
        (2, "observation", "SNOMED:4"),
    }


def test_an_admission_of_mimic_iv_meds_is_one_visit_with_what_was_given(tmp_path):
    events = [
        ("2180-01-04 22:00", "ED_REGISTRATION", None),
        ("2180-01-04 23:00", "LAB//RESULT//50912//mg/dL", None),
        ("2180-01-05 02:00", "HOSPITAL_ADMISSION//EW EMER.", 8),
        ("2180-01-05 08:00", "MEDICATION//START//Heparin", None),
        ("2180-01-05 09:00", "MEDICATION//Senna//Not Given", 8),
        ("2180-01-05 10:00", "MEDICATION//Heparin//Administered", 8),
        ("2180-01-07 15:00", "DIAGNOSIS//ICD//9//4019", 8),
        ("2180-01-08 08:00", "MEDICATION//STOP//Heparin", None),
        ("2180-05-31 23:00", "ED_REGISTRATION", None),
        ("2180-06-01 02:00", "HOSPITAL_ADMISSION//URGENT", 2),
    ]
    built = read(tmp_path, events, "hadm_id")
    assert built.history("3") == [
        {"ED_REGISTRATION", "50912//mg/dL", "EW EMER.", "Heparin", "ICD9:4019"},
        {"ED_REGISTRATION", "URGENT"},
    ]
    assert built.account_balances()


@pytest.mark.parametrize(
    ("code", "name_or_reason"),
    [
        ("MEDICATION//Insulin//Not Given per Sliding Scale", "not-given"),
        ("MEDICATION//Insulin//Hold Dose", "not-given"),
        ("MEDICATION//Insulin//Delayed Not Started", "not-given"),
        ("MEDICATION//Insulin//Stopped - Unscheduled", "not-given"),
        ("MEDICATION//Insulin//Not Stopped", "Insulin"),
        ("MEDICATION//Insulin//Partial Administered", "Insulin"),
        ("MEDICATION//Patch//Removed Existing / Applied New", "Patch"),
        ("MEDICATION//Insulin//10 units", "Insulin//10 units"),
        ("MEDICATION//START//UNK", "unnamed"),
        ("PROCEDURE//START//225792", "225792"),
        ("PROCEDURE//END//225792", "ended"),
        ("PROCEDURE//ICD//10//0DB68ZX", "ICD10:0DB68ZX"),
        ("INFUSION_END//220949", "ended"),
        ("LAB//SPECIMEN_COLLECTED//50912", "no-result-yet"),
    ],
)
def test_the_stage_in_a_code_is_no_part_of_its_name(code, name_or_reason):
    meaning = read_code(code)
    assert (meaning.left_out or meaning.name) == name_or_reason
