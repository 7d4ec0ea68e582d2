import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.draft import draft_study, lines_to_fill
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.loading import load_study
from support.records import build_study
from support.tables import write, write_workbook


def drafted(export):
    study = export.parent / "study.yaml"
    return write(study, draft_study(export, study))


def facts_by_draft(export):
    study = drafted(export)
    assert not lines_to_fill(study.read_text(encoding="utf-8"))
    return facts_of(study)


def facts_of(study):
    return set(build_study(load_study(study), study.parent / "out").facts())


def test_a_long_export(tmp_path):
    export = write(
        tmp_path / "a.csv", "Subject ID;Date;Category;Concept\nS1;2020-01-05;diagnosis;Gastritis, chronic\n"
    )
    assert facts_by_draft(export) == {("S1", 1, "diagnosis", "Gastritis, chronic")}


def test_a_wide_english_export(tmp_path):
    header = (
        "PatientID,Patient Name,Visit Date,Chief complaint,DX1,dx2,Drug name,Drug dose,On medication,Pulse"
    )
    export = write(
        tmp_path / "a.csv", f"{header}\nS1,Secret,2020-01-05,no nausea,250.10,?,Iron,5 mg,yes,72\n"
    )
    assert facts_by_draft(export) == {
        ("S1", 1, "no_symptom", "nausea"),
        ("S1", 1, "diagnosis", "250.10"),
        ("S1", 1, "medication", "Iron"),
    }


def test_a_chinese_workbook_of_several_sheets(tmp_path):
    header = [
        "患者编号",
        "姓名",
        "联系电话",
        "就诊日期",
        "主诉",
        "诊断编码",
        "诊断名称",
        "诊断医生",
        "中医证型",
        "处方",
    ]
    private = ["某甲", "13800138000"]
    january, february = datetime.date(2020, 1, 5), datetime.date(2020, 2, 5)
    sheets = {
        "说明": [["本表由信息科导出"]],
        "一月": [
            ["门诊记录"],
            header,
            ["S1", *private, january, "胃痛", "K29.5", "胃炎", "某乙", "脾胃虚弱证", "黄芪30g"],
        ],
        "二月": [header, ["S1", *private, february, "无反酸", None, None, "某乙", None, None]],
        "检验": [
            ["患者编号", "采样时间", "项目名称", "结果", "参考范围"],
            ["S1", february, "WBC", 11.2, "3.5-9.5"],
        ],
        "患者": [["患者编号", "性别", "身份证号"], ["S1", "女", "不详"]],
    }
    export = write_workbook(tmp_path / "门诊.xlsx", sheets)
    assert facts_by_draft(export) == {
        ("S1", 1, "symptom", "胃痛"),
        ("S1", 1, "diagnosis", "胃炎"),
        ("S1", 1, "syndrome", "脾胃虚弱证"),
        ("S1", 1, "medication", "黄芪"),
        ("S1", 2, "no_symptom", "反酸"),
        ("S1", 2, "lab_result", "WBC: high"),
    }
    text = (tmp_path / "study.yaml").read_text(encoding="utf-8")
    assert not any(cell in text for cell in (*private, "S1", "某乙", "胃痛", "K29", "WBC", "信息科"))
    mapped = load_study(tmp_path / "study.yaml").model_dump_json()
    assert not any(column in mapped for column in ("姓名", "电话", "医生", "身份证"))


def test_a_draft_says_which_lines_to_fill_in_and_then_builds(tmp_path):
    study = drafted(write(tmp_path / "a.csv", "who,seen,diagnosis\nS1,2020-01-05,K29.5\n"))
    text = study.read_text(encoding="utf-8")
    first, _ = lines_to_fill(text)
    with pytest.raises(UserError, match=f"line {first}: fill in 'patient_id'"):
        load_study(study)
    write(study, text.replace("FILL IN", "who", 1).replace("FILL IN", "seen", 1))
    assert facts_of(study) == {("S1", 1, "diagnosis", "K29.5")}


def test_a_first_row_that_is_no_header_is_never_shown(tmp_path):
    with pytest.raises(UserError, match="no header"):
        drafted(write(tmp_path / "a.csv", "S0001,2020-01-05,diagnosis,secret\n"))
    assert "secret" not in drafted(write(tmp_path / "b.csv", "secret,pain\nother,ache\n")).read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("file", "study"), [("hosp/DIAGNOSES_ICD.csv", "mimic"), ("Patient.ndjson.gz", "fhir")]
)
def test_a_standard_is_recognised(tmp_path, file, study):
    write(tmp_path / "export" / file, "")
    assert f"extends: {study}\ninput: export\n" in drafted(tmp_path / "export").read_text(encoding="utf-8")


def test_meds_is_recognised_without_its_metadata(tmp_path):
    (tmp_path / "export/data/train").mkdir(parents=True)
    events = pa.table({"subject_id": [1], "time": [datetime.datetime(2020, 1, 5)], "code": ["ICD10CM/K29.5"]})
    pq.write_table(events, tmp_path / "export/data/train/0.parquet")
    assert facts_by_draft(tmp_path / "export") == {("1", 1, "diagnosis", "ICD10:K29.5")}


@given(st.text(" :#,[]{}|'\"\n&*!é诊\\-\u2028", max_size=8))
def test_any_header_gives_a_study_that_loads(tmp_path, odd):
    quoted = odd.replace('"', '""')
    export = write(
        tmp_path / "a.csv", f'patient_id,date,"{quoted} symptom {quoted}","x{quoted}"\nS1,2020-01-05,pain,x\n'
    )
    study = drafted(export)
    write(study, study.read_text(encoding="utf-8").replace("FILL IN", "x"))
    (source,) = load_study(study).sources.values()
    assert list(source.facts) == ["symptom"]


@pytest.mark.parametrize(
    ("export", "facts"),
    [
        (
            "病人ID,门诊号,就诊日期,诊断\n1,M1,2020-01-01,胃炎\n1,M1,2020-02-01,胃癌\n",
            {(1, "diagnosis", "胃炎"), (2, "diagnosis", "胃癌")},
        ),
        (
            "pid,date,icd_code,icd_version\n1,2020-01-01,E882,9\n1,2020-01-01,E882,10\n",
            {(1, "diagnosis", "ICD9:E882"), (1, "diagnosis", "ICD10:E882")},
        ),
        (
            "患者编号,日期,类别,内容\n1,2020-01-01,症状,无反酸\n1,2020-01-01,处方,黄芪30g\n",
            {(1, "no_symptom", "反酸"), (1, "medication", "黄芪")},
        ),
        (
            "患者编号,日期,项目类别,项目名称,结果\n1,2020-01-01,诊断,胃炎,\n1,2020-01-01,检验,WBC,11\n",
            {(1, "diagnosis", "胃炎"), (1, "lab_result", "WBC")},
        ),
        (
            "患者编号,日期,类别,项目名称,结果\n1,2020-01-01,生化,ALT,50↑\n",
            {(1, "lab_result", "ALT: high")},
        ),
        (
            "患者编号,日期,药品名称,药品通用名,生产药厂,药房\n1,2020-01-01,拜阿司匹灵,阿司匹林,某厂,门诊药房\n",
            {(1, "medication", "阿司匹林")},
        ),
    ],
    ids=["a patient's own number", "ICD versions", "long text", "long items", "lab panels", "pharmacy"],
)
def test_columns_that_only_look_alike_are_told_apart(tmp_path, export, facts):
    assert {fact[1:] for fact in facts_by_draft(write(tmp_path / "a.csv", export))} == facts


@pytest.mark.parametrize(
    "export",
    ["pid,date,type,name,value\n1,2020-01-01,drug,a,1\n", "pid,date,type,code\n1,2020-01-01,ward,I10\n"],
)
def test_a_doubtful_long_export_is_left_to_the_user(tmp_path, export):
    assert len(lines_to_fill(drafted(write(tmp_path / "a.csv", export)).read_text(encoding="utf-8"))) == 1


def test_a_sheet_that_names_only_the_visit_is_used(tmp_path):
    sheets = {
        "就诊": [["患者ID", "就诊号", "就诊日期"], ["S1", "a", "2020-01-01"]],
        "诊断": [["就诊号", "诊断名称"], ["a", "胃炎"]],
    }
    assert facts_by_draft(write_workbook(tmp_path / "a.xlsx", sheets)) == {("S1", 1, "diagnosis", "胃炎")}
