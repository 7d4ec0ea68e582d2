"""What the study's grammar makes of a wide table and its dictionaries."""

import pytest

from cgtkg.pipelines.records import source_files
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.graph import RELATIONS
from support.records import build
from support.tables import write, write_workbook

STUDY = """
    missing: ["?", "999", NA]
    synonyms: merges.xlsx
    reference_ranges: {Hb: 115-150, Sodium: 135-145}
    relations:
      herb: {type: medication, wording: prescription}
    crosswalks:
      procedure: {file: groups.csv, code: "{system}:{code}", group: group}
    sources:
      visits:
        file: visits
        patient_id: id
        visit_number: n
        missing_in: {concept: "0"}
        optional_columns: [old]
        facts:
          诊断:
            code: "ICD{version}:{icd} | ICD9:{old}"
            lookup: {file: titles, code: "ICD{version}:{icd}", name: "{icd} {title}"}
          procedure: {list: operations}
          device: {code: concept | source_value}
          medication: {flag: [Aspirin, Insulin], means_yes: Up}
          lab_result: {measurement: Hb}
          herb: {text: 处方}
      labs:
        file: labs
        where: {status: [final, amended]}
        patient_id: id
        visit_number: n
        facts:
          lab_result: {measurement: value, name: test, low: low, high: high, grade: flag}
"""
VISITS = """
    id,n,version,icd,operations,concept,source_value,ASPIRIN,Insulin,Hb,处方
    999,1,9,E882,,0,stent,yes,No,90,
    999,2,10,E882,,55,stent,perhaps,Up,999,
    999,3,10,Z99,,?,?,0,,#DIV/0!,
    groups,1,,,A:1.1; 2-2; 33; 44; 55,,,,,,
    herbs,1,,,,,,,,,黄芪30g 生草6g 砂仁6g(后下)
    herbs,2,,,,,,,,,守上方
    herbs,3,,,,,,1,,,
    herbs,4,,,,,,,,,上方去黄芪、生草加党参
    herbs,5,,,,,,,,,同前
    herbs,6,,,,,,,,,上方加黄芪
    herbs,7,,,,,,,,,白术10g
    herbs,8,,,,,,,,,同前
    first,1,,,,,,,,,守上方
    first,2,,,,,,,,,上方加党参
    withheld,1,,,,,,,,,黄芪30g
    withheld,2,,,,,,,,,白术10g 电话13800138000
    withheld,3,,,,,,,,,同前
"""
LABS = """
    id,n,test,value,low,high,flag,status
    999,1,NA,150,,,,final
    999,1,K,0,3.5,5.5,,Amended
    999,1,CRP,12,,,,final
    999,1,Hp,阳性,,,,final
    999,1,ALT,,,,H,final
    999,1,AST,n/a,,,,final
    999,1,,4,,,,final
    999,1,Draft,1,,,,preliminary
"""
TITLES = "version,icd,title\n9,E882,Fall from a building\n10,E882,Lipomatosis\n"
GROUPS = (
    "system,code,group\nA,11,one\nA,2.2,two\nA,2.2,also two\nA,33,three\nB,33,other\nA,44,four\nB,44,four\n"
)
MERGES = [
    ["relation", "spelling", "patients", "merge_into"],
    ["herb", "生草", 3, "生甘草"],
    ["", "生甘草", 3, "甘草"],
    ["lab_result", "na", 1, "Sodium"],
    ["symptom", "stent", 1, "elsewhere"],
    ["herb", "砂仁", 1, None],
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    write(folder / "groups.csv", GROUPS)
    write_workbook(folder / "merges.xlsx", {"other": [["file", "row"]], "spellings": MERGES})
    return build(folder, STUDY, visits=VISITS, labs=LABS, titles=TITLES)


def test_a_codes_version_is_part_of_it_and_an_unlisted_code_is_kept(built):
    expected = [{"E882 Fall from a building"}, {"E882 Lipomatosis"}, {"ICD10:Z99"}]
    assert built.history("999", "diagnosis") == expected
    assert built.notices["not_in_dictionary"] == 1


def test_a_row_gives_the_first_alternative_that_it_has(built):
    assert built.history("999", "device") == [{"stent"}, {"55"}, set()]


def test_a_crosswalk_groups_the_codes_that_it_is_sure_of(built):
    assert built.history("groups") == [{"one", "two", "also two", "33", "four", "55"}]
    assert built.notices["not_in_crosswalk"] == 1


def test_one_bad_flag_loses_only_its_cell(built):
    assert built.history("999", "medication") == [{"Aspirin"}, {"Insulin"}, set()]
    assert ("visits.csv", 3, "ASPIRIN", "unreadable_value") in built.quarantine
    assert built.ledger("visits.csv")[3] == "partly_used"


def test_measurements_are_graded_by_the_row_or_the_study(built):
    first, *later = built.history("999", "lab_result")
    assert first == {"Hb: low", "Sodium: high", "K: low", "CRP: measured", "Hp: 阳性", "ALT: high"}
    assert later == [set(), set()]
    assert built.notices["ungraded_result"] == 1
    assert built.ledger("labs.csv") == {7: "empty", 8: "quarantined", 9: "left_out"}
    assert ("labs.csv", 8, "test", "missing_name") in built.quarantine


def test_as_last_time_is_the_previous_prescription_so_changed(built):
    assert built.history("herbs", "herb") == [
        {"黄芪", "甘草", "砂仁"},
        {"黄芪", "甘草", "砂仁"},
        set(),
        {"砂仁", "党参"},
        {"砂仁", "党参"},
        {"砂仁", "党参", "黄芪"},
        {"白术"},
        {"白术"},
    ]
    assert built.notices["repeated_prescription"] == 8


def test_as_last_time_is_never_guessed(built):
    assert built.history("first") == [set(), {"党参"}]
    assert built.history("withheld") == [{"黄芪"}, set(), set()]
    assert [row for _, row, _, rule in built.quarantine if rule == "nothing_to_repeat"] == [14, 15, 18]
    assert [built.ledger("visits.csv")[row] for row in (14, 15)] == ["quarantined", "partly_used"]
    assert built.account_balances()


def test_a_study_declares_its_own_relations(built):
    assert {row["name"]: row["object_type"] for row in built.rows(RELATIONS)}["herb"] == "medication"


def test_every_file_that_is_read_is_listed(built):
    folder = built.output.parent
    files = source_files(load_study(folder / "study.yaml", folder / "input"))
    assert {file.stem for file in files} == {"visits", "labs", "titles", "groups", "merges"}


SOURCE = "sources: {a: {patient_id: id, %s}}"


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (SOURCE % "visit_number: n, facts: {x: {code: kode}}", "no column 'kode'. Did you mean 'code'"),
        (SOURCE % "visit_number: n, facts: {x: {code: '{set}{code} | b'}}", "no column 'set'"),
        (SOURCE % "visit_number: n, facts: {x: {code: '{code'}}", "write a column's name"),
        (SOURCE % "visit_number: n, facts: {x: {name: code}}", "name a column under one of"),
        (SOURCE % "visit_number: n", "names no facts"),
        (SOURCE % "facts: {x: {code: code}}", "need a visit"),
        (SOURCE % "visit_id: n, facts: {x: {code: code}}", "Nothing puts the visits in order"),
        (SOURCE % "visit_number: n, facts: {x: {code: code}}" + "\nas_of: 2020-01-01", "'as_of' needs dates"),
        (SOURCE % "visit_number: n, facts: {x: {code: code}}" + "\nsynonyms: twice.csv", "twice.csv, row 3"),
    ],
)
def test_a_wrong_study_is_refused_with_its_cause(tmp_path, study, message):
    write(tmp_path / "twice.csv", "spelling,merge_into\na,b\nA,c\n")
    with pytest.raises(UserError, match=message):
        build(tmp_path, study, a="id,n,code\np,1,x\n")
