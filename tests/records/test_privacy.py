"""Identifiers reach no output, and ordinary codes are never taken for them."""

import pytest

from cgtkg.schemas.errors import UserError
from support.records import build

PHONE, RESIDENT_ID, SSN, EMAIL = "13800138000", "11010519491231002X", "078-05-1120", "someone@example.org"
PASSES_THE_CHECK_DIGIT = "110105194912310011"
HEADER = "patient_id,visit_number,relation,entity,text,unnamed\n"

IDENTIFIERS = [
    f"a,1,symptom,,电话{PHONE}复诊,",
    f"a,2,symptom,{PHONE},,",
    f"a,2,symptom,,身份证{RESIDENT_ID},",
    f"a,2,diagnosis,{SSN},,",
    f"a,2,{EMAIL},cough,,",
    f"{EMAIL},1,symptom,cough,,",
    f"{PHONE},1,symptom,cough,,",
    *(f"{patient},1,contact,1390013900{n},," for n, patient in enumerate("abc")),
]
CODES = {
    "symptom": ["cough", "fever", "胃痛"],
    "diagnosis": ["K29.500", "E119", "235595009"],
    "medication": ["13012345678", "13112345678", "13212345678"],
    "concept": [PASSES_THE_CHECK_DIGIT, "474113510329302249", "582251426544786921"],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    ordinary = [f"b,3,{relation},{code},,MARKER" for relation, codes in CODES.items() for code in codes]
    broken = [f"a,3,symptom,cough,{PHONE},MARKER,MARKER"]
    return build(tmp_path_factory.mktemp("ids"), facts=HEADER + "\n".join(IDENTIFIERS + ordinary + broken))


def test_an_identifier_is_withheld_and_its_place_is_quarantined(built):
    columns = ["text", "entity", "text", "entity", "relation", "patient_id", "patient_id", *["entity"] * 3]
    found = [(row, column) for _, row, column, rule in built.quarantine if rule == "identifier"]
    assert found == list(enumerate(columns, 2))
    assert built.history("a") == [set(), set()]


@pytest.mark.parametrize("secret", [PHONE, RESIDENT_ID, SSN, "example", "1390013900", "复诊", "MARKER"])
def test_no_output_holds_what_was_withheld_or_never_named(built, secret):
    assert secret not in built.all_text()


def test_codes_that_look_like_identifiers_are_kept(built):
    assert built.history("b")[1:] == [{code for codes in CODES.values() for code in codes}]


def test_a_long_patient_id_among_its_like_is_no_identifier(tmp_path):
    codes = [*CODES["concept"], "123456789"]
    built = build(tmp_path, facts=HEADER + "".join(f"{code},1,symptom,cough,,\n" for code in codes))
    assert set(built.patients) == set(codes)


def test_a_list_of_codes_is_judged_by_its_items(tmp_path):
    study = "sources: {a: {patient_id: id, visit_number: n, facts: {medication: {list: drugs}}}}"
    export = f"id,n,drugs\np,1,13012345678; 13112345678\nq,1,13012345678\nq,2,13012345678; 电话{PHONE}\n"
    built = build(tmp_path, study, a=export)
    assert built.history("p") == [{"13012345678", "13112345678"}]
    assert built.quarantine == [("a.csv", 4, "drugs", "identifier")]


def test_a_patient_column_of_identifiers_stops_the_run(tmp_path):
    with pytest.raises(UserError, match=r"'patient_id' of facts\.csv are phone numbers") as refusal:
        build(tmp_path, facts=HEADER + "".join(f"1380013800{n},1,symptom,cough,,\n" for n in range(3)))
    assert "1380013800" not in str(refusal.value)


def test_a_lone_number_is_a_code_only_under_a_relation_that_has_codes(tmp_path):
    export = "patient_id,visit_number,relation,entity\np,1,note,13800138000\np,1,drug,13012345678\n"
    built = build(tmp_path, facts=export)
    assert built.history("p") == [{"13012345678"}]
    assert built.quarantine == [("facts.csv", 2, "entity", "identifier")]
