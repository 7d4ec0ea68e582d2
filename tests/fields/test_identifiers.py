import unicodedata

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import MAY_HOLD_IDENTIFIER, find_identifier, is_identifier
from support.records import build

IDENTIFIERS = {
    "phone": [
        *("13800138000", "138-0013-8000", "138 0013 8000", "+86 13800138000", "１３８００１３８０００"),
        *("010-88886666", "(0571) 8888 6666", "(202) 555-0143", "202-555-0143", "+44 20 7946 0958"),
        *("01062345678", "057188886666", "010 - 62345678", "013812345678", "一三八一二三四五六七八"),
        *("138 123 45678", "138-12345-678", "13812 345678", "138/1234/5678", "1 3 8 1 2 3 4 5 6 7 8"),
        *(
            "617 555 0123",
            "617 555-0123",
            "1 617 555 0123",
            "(617)5550123",
            "617/555-0123",
            "+1.617.555.0123",
        ),
    ],
    "resident_id": [
        "11010519491231002X",
        "11010519491231002x",
        "110105 19491231 002X",
        *("11010519491231002×", "11010519491231002Ⅹ", "1101 0519 4912 3100 2X"),
        *("110105491231002", "110105 491231 002"),
    ],
    "ssn": ["078-05-1120", "078 05 1120", "078.05.1120"],
    "email": ["patient@example.com", "a.b+c@mail.example.org", "patient＠example.com"],
}
ORDINARY = [
    *("K29.500", "E119", "123456789", "235595009", "900000000000207008", "0.13800138000", "138001380001"),
    *("110105194912310021", "990105194912310023", "110105194913310021", "0002-1433-80", "13668-103-10"),
    *("2020-01-05 10:00:00", "20200105093000", "WBC 11.2 (3.5-9.5)", "PLT 250 (150000-400000)", "120/80"),
    *(
        "ec3a571a-c077-2219-d696-13317678656c",
        "NDC 13107000130",
        "10mg@8.am",
        "电话2020-01-05随访",
        "000-12-3456",
    ),
    *("132281000119108", "3.110105491231002", "12.13812345678", "1.138123456789", "08489800001"),
    *("250 500 1000 mg", "135 145 120 80", "red cell 4500000", "pH 7.350000000", "13000-150000"),
    *("call 03-14-2021 10:30", "07911-1234-56"),
    *("seen @ clinic. Net loss 2 kg", "bed #4, common room", "call 2021-03-14 10:30", "联系2021.03.14复诊"),
]
EACH = [(kind, text) for kind, texts in IDENTIFIERS.items() for text in texts]


def is_kept_by_sql(text):
    return duckdb.execute("SELECT regexp_matches(?, ?)", [text, MAY_HOLD_IDENTIFIER]).fetchall()[0][0]


@pytest.mark.parametrize(("kind", "text"), EACH)
def test_an_identifier_is_found_alone_and_amid_text(kind, text):
    assert is_identifier(f" {text} ") == kind
    for cell in (f"联系{text}复诊", f"reach at {text}.", f"胃痛，{text}，反酸", f"1、{text}"):
        assert find_identifier(cell) == kind
        assert is_kept_by_sql(cell)
        assert is_identifier(cell) is None


@pytest.mark.parametrize(
    "text",
    [
        "电话88886666",
        "Tel: 2025550143",
        "SSN 078051120",
        "138<b>0013</b>8000",
        "身份证号110105491231002",
        "张三@example.com",
        *("联系方式：62345678", "联系电话（女儿）6234 5678", "傳真/電話:62345678", "fax no. 555.0123"),
        *("cell: 6175550123", "Cell# 16175550123", "call 6175550123", "contact number is 6175550123"),
        *("mob. 07911 123456", "07911 123456", "home 020 7946 0018", "Mob: 06.12.34.56.78"),
        *("1.13812345678", "家属：1.01062345678 2.不详", "证件号 990105 19491231 0023"),
        *("SS# 123456789", "ss no: 123456789", "S.S.N. 987-65-4321", "Soc Sec # 123456789"),
        *("zhang＠qq。com", "zhang @ qq.com", "zhang#163.com", "zhang[at]qq[dot]com", "li@qq. com"),
        "zhang at example dot com",
    ],
)
def test_a_label_a_domain_or_a_place_in_a_list_gives_away_other_forms(text):
    assert find_identifier(text)
    assert is_kept_by_sql(text)


@given(st.sampled_from([text for _, text in EACH] + ["li[at]qq.com", "li at qq dot com"]), st.data())
def test_sql_rules_out_no_text_in_which_an_identifier_is_found(text, data):
    disguises = ["", " ", "  ", "\n", "———", "\u200b", "<b>", "</SPAN>", "&nbsp;"]
    written = st.tuples(
        *(
            st.sampled_from([one, one.upper(), f"&#{ord(one)};", *[one + gap for gap in disguises]])
            if data.draw(st.integers(0, 5)) == 5
            else st.just(one)
            for one in text
        )
    )
    cell = "".join(data.draw(written))
    assert is_kept_by_sql(cell) or not find_identifier(cell)


def test_no_character_that_sql_passes_over_stands_for_a_digit_or_a_sign_of_an_identifier():
    passed = duckdb.execute(
        """SELECT chr(range::INTEGER) AS one FROM range(128, 131072)
        WHERE CASE WHEN range NOT BETWEEN 55296 AND 57343 THEN NOT regexp_matches(one, $signs) END""",
        {"signs": MAY_HOLD_IDENTIFIER},
    ).fetchall()
    meant = set(unicodedata.normalize("NFKC", "".join(one for (one,) in passed)))
    assert "胃" in meant
    assert meant.isdisjoint("0123456789@#[]adotADOT")
    assert not is_kept_by_sql("胃痛3天（餐后），T 37.5℃；党参6g 干姜9g, worse at night, p<0.01")


@pytest.mark.parametrize("text", ORDINARY)
def test_codes_dates_and_results_are_not_identifiers(text):
    assert find_identifier(text) is None


def test_a_decimal_of_eleven_places_is_a_result_among_labs_and_a_phone_number_in_a_note(tmp_path):
    export = """
        patient_id,visit_number,relation,text
        a,1,lab_result,WBC 5.14285714286 (3.5-9.5)
        a,1,symptom,1.13812345678
        a,1,lab_result,WBC 11.2 tel 13812345678
    """
    built = build(tmp_path, facts=export)
    assert built.history("a") == [{"WBC: normal"}]
    assert [(row, rule) for _, row, _, rule in built.quarantine] == [(3, "identifier"), (4, "identifier")]


@given(st.uuids(), st.integers(0, 10**10 - 1))
def test_keys_are_not_identifiers(uuid, number):
    assert {find_identifier(key) for key in (str(uuid), uuid.hex, str(number))} == {None}


@pytest.mark.parametrize(
    ("file", "columns"),
    {
        "tcm-notes/notes.csv": ["note", "findings", "syndromes"],
        "mimic4-demo/hosp/prescriptions.csv.gz": ["drug", "subject_id", "hadm_id"],
        "mimic4-demo/hosp/labevents.csv.gz": ["value", "itemid"],
        "mimic4-demo/hosp/d_icd_diagnoses.csv.gz": ["long_title"],
        "mimic3-demo/PRESCRIPTIONS.csv": ["drug"],
        "diabetes130/diabetic_data.csv.gz": ["patient_nbr", "diag_1", "medical_specialty"],
    }.items(),
)
def test_no_cell_of_the_public_sets_is_taken_for_an_identifier(reference_data, file, columns):
    cells = pd.read_csv(reference_data / file, usecols=columns, dtype=str).stack().dropna().unique()
    assert not any(map(find_identifier, cells))
