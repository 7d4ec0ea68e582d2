"""Made-up exports in the shapes of real ones. A draft gives the right graph, or asks the real question."""

import random
import re

import pytest

from cgtkg.pipelines.draft import describe_draft
from cgtkg.schemas.study.loading import load_study
from support.drafts import HISTORY, draft, facts, questions
from support.tables import write, write_workbook

ONE_TABLE = {
    "a trial's id": "STUDYID,USUBJID,VISITNUM,dx / T1,P1,1,gastritis / T1,P1,2,ulcer / T1,P2,1,gout",
    "a study code": "study_id,date,dx / P1,2020-01-05,gastritis / P1,2020-02-05,ulcer / P2,2020-01-05,gout",
    "an odd name for the date": """
        pid,wann,dx
        P1,2020-02-05,ulcer / P1,2020-01-05,gastritis / P2,2020-01-05,gout""",
    "dates named visit": "pid,visit,dx / P1,2020-02-05,ulcer / P1,2020-01-05,gastritis / P2,2020-01-05,gout",
    "a patient's own number": """
        pid,住院号,日期,dx / P1,Z1,2020-01-05,gastritis / P1,Z1,2021-02-05,ulcer / P2,Z2,2020-01-05,gout""",
    "REDCap": """
        record_id,redcap_event_name,redcap_repeat_instance,visit_date,dx
        P1,baseline_arm_1,,2020-01-05, / P1,baseline_arm_1,1,,gastritis
        P1,month_2_arm_1,,2020-03-05,ulcer / P2,baseline_arm_1,,2020-01-05,gout""",
    "REDCap with labels": """
        Record ID,Event Name,Repeat Instrument,Repeat Instance,Visit date,Diagnosis
        P1,Baseline,,,2020-01-05, / P1,Baseline,Problems,1,,gastritis
        P1,Month 2,,,2020-03-05,ulcer / P2,Baseline,,,2020-01-05,gout""",
    "merged cells": """
        pid,date,dx / P1,2020-01-05, / ,,gastritis / P1,2020-02-05, / ,,ulcer / P2,2020-01-05,gout""",
    "merged patients": """
        pid,date,dx
        P1,2020-01-05,gastritis / ,2020-02-05,ulcer / P2,2020-01-05, / ,2020-01-05,gout""",
    "lists": "pid,date,dx / P1,2020-01-05,['gastritis'] / P1,2020-02-05,{ulcer} / P2,2020-01-05,['gout']",
    "R's NA": """
        pid,date,dx1,dx2
        P1,2020-01-05,gastritis,NA / P1,2020-02-05,ulcer,NA / P2,2020-01-05,NA,gout""",
    "a code beside its name": """
        pid,date,icd10,diagnosis
        P1,2020-01-05,K29,gastritis / P1,2020-02-05,K25,ulcer / P2,2020-01-05,M10,gout""",
    "a flag for void rows": """
        pid,date,dx,是否作废 / P1,2020-01-05,gastritis,0 / P1,2020-02-05,ulcer,0 / P2,2020-01-05,gout,0
        P2,2020-01-05,cancer,1""",
    **{
        header: f"{header} / P1,2020-01-05,gastritis,2020-02-05,ulcer / P2,2020-01-05,gout,,"
        for header in (
            "pid,visit_date_1,dx_1,visit_date_2,dx_2",
            "id,v1_date,v1_dx,v2_date,v2_dx",
            "pid,date,dx,date_2,dx_2",
            "pid,visit1_date,visit1_dx,visit2_date,visit2_dx",
            "pid,baseline_date,baseline_dx,month3_date,month3_dx",
            "患者编号,第1次就诊日期,第1次诊断,第2次就诊日期,第2次诊断",
            "患者编号,初诊日期,初诊诊断,二诊日期,二诊诊断",
            "患者编号,初诊,,复诊, / ,日期,诊断,日期,诊断",
        )
    },
    "visits in columns, without dates": "pid,dx_v10,dx_v2 / P1,ulcer,gastritis / P2,,gout",
    "several diagnoses at each visit": """
        pid,date_v1,dx1_v1,dx2_v1,date_v2,dx1_v2 / P1,2020-01-05,,gastritis,2020-02-05,ulcer
        P2,2020-01-05,gout,,,""",
}


@pytest.mark.parametrize("shape", ONE_TABLE)
def test_one_table(tmp_path, shape):
    assert facts(draft(tmp_path, export=ONE_TABLE[shape])) == HISTORY


VISITS = "P1,E100,2020-01-05 / P1,E200,2020-02-05 / P2,E300,2020-01-05"
SEVERAL_TABLES = {
    "a key of the hospital's own": {
        "a": f"pid,ticket no,visit date / {VISITS}",
        "b": "ticket no,dx / E100,gastritis / E200,ulcer / E300,gout",
    },
    "keys under other names": {
        "a": f"pid,visit id,visit date / {VISITS}",
        "b": "who,ref,dx / P1,E100,gastritis / P1,E200,ulcer / P2,E300,gout",
    },
    "the patient's number that both have": {
        "a": "pid,mrn,visit date / 1,P1,2020-01-05 / 1,P1,2020-02-05 / 2,P2,2020-01-05",
        "b": "mrn,date,dx / P1,2020-01-05,gastritis / P1,2020-02-05,ulcer / P2,2020-01-05,gout",
    },
    "row numbers that look like visit ids": {
        "a": "pid,visit id,visit date / P1,100001,2020-01-05 / P1,100002,2020-02-05 / P2,100003,2020-01-05",
        "b": """
            n,pid,date,dx
            100001,P2,2020-01-05,gout / 100002,P1,2020-01-05,gastritis / 100003,P1,2020-02-05,ulcer""",
    },
    "a dictionary": {
        "a": "pid,date,icd / P1,2020-01-05,K29 / P1,2020-02-05,K25 / P2,2020-01-05,M10",
        "b": "code,title / K29,gastritis / K25,ulcer / M10,gout",
    },
    "a diagnosis in the table of patients": {
        "a": ONE_TABLE["a study code"],
        "b": "study_id,sex,diagnosis / P1,F,cancer / P2,M,cancer",
    },
}


@pytest.mark.parametrize("shape", SEVERAL_TABLES)
def test_several_tables(tmp_path, shape):
    assert facts(draft(tmp_path, **SEVERAL_TABLES[shape])) == HISTORY


ASKED = {
    "wide_visits": ("pid,dx_1,dx_2 / P1,gastritis,ulcer / P2,gout,", "[1, 2]"),
    "date_order": ("pid,date,dx / P1,01/02/2020,gastritis / P1,02/01/2020,ulcer / P2,01/01/2020,gout", "mdy"),
    "date_epoch": ("pid,date,dx / P1,22294,gastritis / P1,22364,ulcer / P2,22294,gout", "sas"),
    "visit_order": ("record_id,redcap_event_name,dx / P1,b,gastritis / P1,a,ulcer / P2,b,gout", "[b, a]"),
    "visit_date": (
        "pid,one,two,dx / P1,2020-01-05,2020-03-01,gastritis / P1,2020-02-05,2020-02-06,ulcer / "
        "P2,2020-01-05,2020-01-05,gout",
        "one",
    ),
    "corrections": (
        "pid,date,dx,version / P1,2020-01-05,cancer,1 / P1,2020-01-05,gastritis,2 / "
        "P1,2020-02-05,ulcer,1 / P2,2020-01-05,gout,1",
        "{latest: version, key: date}",
    ),
    "status": ("pid,visit,dx,status / P1,1,gastritis,1 / P1,2,ulcer,1 / P2,1,gout,1 / P2,1,cancer,9", "9"),
    "patient_id": (
        """
            STUDYID,who,visit,dx
            T1,P1,1,gastritis / T1,P1,2,ulcer / T1,P2,1,gout / T1,P2,2, / T2,P3,1, / T2,P3,2,""",
        "who",
    ),
}


@pytest.mark.parametrize("key", ASKED)
def test_what_the_cells_leave_open_is_asked(tmp_path, key):
    export, answer = ASKED[key]
    study = draft(tmp_path, export=export)
    assert questions(study) == [key]
    assert "cannot be built yet: fill in line" in describe_draft(study)
    assert facts(study, answer) == HISTORY


def test_ids_that_several_sites_each_count_from_one_are_asked_about(tmp_path):
    study = draft(tmp_path, export="site,SUBJID,sex,visit,dx / A,1,F,1,gout / B,1,M,1,ulcer")
    assert {fact[0] for fact in facts(study, '"{site}-{SUBJID}"')} == {"A-1", "B-1"}


def test_monthly_sheets_of_which_one_renames_a_column_are_all_read(tmp_path):
    sheets = {
        "Jan": [["pid", "visit date", "dx"], ["P1", "2020-01-05", "gastritis"]],
        "Feb": [["pid", "visit date", "diagnosis", "ward"], ["P1", "2020-02-05", "ulcer", "A"]],
        "Mar": [["pid", "visit date", "dx"], ["P2", "2020-03-05", "gout"]],
    }
    (tmp_path / "export").mkdir()
    write_workbook(tmp_path / "export/a.xlsx", sheets)
    assert facts(draft(tmp_path)) == HISTORY


def test_codes_that_differ_only_in_case_are_asked_about(tmp_path):
    study = draft(tmp_path, export="pid,visit,relation,entity / P1,1,diagnosis,XE0Uc / P1,1,diagnosis,XE0UC")
    assert {fact[3] for fact in facts(study, "true")} == {"XE0Uc", "XE0UC"}


def test_ids_that_are_merely_missing_are_not_filled_down(tmp_path):
    export = "pid,date,dx / P1,2020-01-05,a / ,2020-01-06,b / P1,2020-02-05,c / ,2020-02-06,d"
    assert {fact[3] for fact in facts(draft(tmp_path, export=export))} == {"a", "c"}


def test_tables_that_are_named_for_what_they_hold(tmp_path):
    generic = "START,PATIENT,ENCOUNTER,CODE,DESCRIPTION / 2020-01-05,ab-1,cd-1"
    study = draft(
        tmp_path,
        patients="Id,BIRTHDATE,FIRST,GENDER / ab-1,1970-01-01,Secret,F / ab-2,1980-01-01,Secret,M",
        encounters="""
            Id,START,STOP,PATIENT,CODE,DESCRIPTION
            cd-1,2020-01-05T08:00:00Z,2020-01-05T09:00:00Z,ab-1,5,Check""",
        conditions=f'{generic},11,"Gastritis, chronic"',
        procedures=f"{generic},12,Gastroscopy",
        devices=f"{generic},13,Crutch",
        medications=f"{generic},14,Iron 5 MG Oral Tablet",
        observations="""
            DATE,PATIENT,ENCOUNTER,CATEGORY,CODE,DESCRIPTION,VALUE,TYPE
            2020-01-05,ab-1,cd-1,laboratory,1-1,Ketones,positive,text
            2020-01-05,ab-1,cd-1,survey,2-2,Address,1 Secret Street,text
            2020-01-05,ab-1,cd-1,procedure,3-3,Polyps,2,numeric""",
        claims="Id,PATIENTID,DIAGNOSIS1,SERVICEDATE / ef-1,ab-1,11,2020-01-09",
    )
    assert {fact[1:] for fact in facts(study)} == {
        (1, "diagnosis", "Gastritis, chronic"),
        (1, "procedure", "Gastroscopy"),
        (1, "medication", "Iron 5 MG Oral Tablet"),
        (1, "lab_result", "Ketones: positive"),
    }


def test_stays_without_dates_whose_headers_run_their_words_together(tmp_path):
    study = draft(
        tmp_path,
        patient="patientunitstayid,patienthealthsystemstayid,unitvisitnumber,uniquepid / 7,1,1,P1 / 8,2,1,P1",
        diagnosis="""
            diagnosisid,patientunitstayid,diagnosisstring,icd9code,diagnosispriority
            1,8,gout,274,Major""",
        medication="patientunitstayid,drugordercancelled,drugname,dosage / 7,No,IRON,5 / 7,Yes,ZINC,5",
        allergy="patientunitstayid,drugname,allergyname / 7,PENICILLIN G,penicillin",
    )
    assert questions(study) == ["visit_number"]
    assert facts(study, "patienthealthsystemstayid") == {
        ("P1", 1, "medication", "IRON"),
        ("P1", 1, "allergy", "penicillin"),
        ("P1", 2, "diagnosis", "gout"),
    }


def test_contacts_with_their_orders_and_results(tmp_path):
    keys = "PAT_ID,PAT_ENC_CSN_ID"
    study = draft(
        tmp_path,
        PAT_ENC=f"{keys},CONTACT_DATE,APPT_STATUS / P1,1,01/15/2024,Completed / P1,2,02/20/2024,No Show",
        ORDER_MED=f"{keys},MEDICATION_NAME,ORDER_STATUS / P1,1,IRON,Sent / P1,1,ZINC,Canceled",
        ORDER_RESULTS=f"{keys},COMPONENT_NAME,ORD_VALUE,REFERENCE_LOW,REFERENCE_HIGH / P1,1,HB,10.1,12,16",
    )
    assert facts(study) == {("P1", 1, "medication", "IRON"), ("P1", 1, "lab_result", "HB: low")}


def test_a_hospital_workbook(tmp_path):
    sheets = {
        "门诊": [
            ["病人ID", "门诊号", "就诊流水号", "就诊时间", "西医诊断", "ICD-10编码"],
            ["0012", "M1", "801", "2024-01-08 08:00", "胃炎", "K29.400"],
            ["0012", "M1", "802", "2024-01-13 08:00", "胃溃疡", "K25.900"],
        ],
        "处方明细": [
            ["病人ID", "就诊流水号", "医嘱类别", "药品编码", "药品名称", "医嘱状态"],
            [12, 801, "西药", "Y1", "雷贝拉唑", "已发药"],
            [12, 801, "西药", "Y2", "阿莫西林", "已作废"],
            [12, 801, "诊疗", "Z1", "诊查费", "已执行"],
        ],
        "病理报告": [
            ["病人ID", "送检日期", "报告日期", "病理诊断"],
            ["0012", "2024-01-08", "2024-01-15", "萎缩"],
        ],
    }
    (tmp_path / "export").mkdir()
    write_workbook(tmp_path / "export/a.xlsx", sheets)
    assert {fact[1:] for fact in facts(draft(tmp_path))} == {
        (1, "diagnosis", "胃炎"),
        (1, "medication", "雷贝拉唑"),
        (2, "diagnosis", "胃溃疡"),
        (2, "pathology", "萎缩"),
    }


def test_the_description_counts_and_names_columns_and_leaves_nothing_behind(tmp_path):
    export = """
        pid,date,relation,entity,ward / P1,2020-01-05,diagnosis,secret,A / P1,2020-02-05,secret,secret,A
        P2,2020-01-05,diagnosis,secret,A / P2,secret,diagnosis,secret,A"""
    study = draft(tmp_path, export=export, codes="a,b / 1,2")
    assert [" ".join(line.split()) for line in describe_draft(study).splitlines()] == [
        "The draft gives:",
        "2 patients",
        "3 visits",
        "2 facts of diagnosis",
        "1 facts of other relations",
        "Rows that give nothing:",
        "1 in records: quarantined",
        "Not used:",
        "in export.csv: ward",
        "all of codes.csv",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["export", "study.yaml"]


def test_the_description_says_why_a_draft_gives_nothing(tmp_path):
    assert "has a header and no records" in describe_draft(draft(tmp_path, export="pid,visit date,dx"))


HEADERS = """pid id mrn study_id visit visit_id visit_date date start stop dx dx_2 date_2 icd drug_name status
    type relation entity code description test result sex age 报告日期 病理诊断 是否作废 other"""


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_tables_a_draft_shows_no_cell_and_loads_once_filled_in(tmp_path, seed):
    chance = random.Random(seed)
    headers = HEADERS.split()
    cells = [["", "zq1", "zq2"], ["zq a", "zq b"], ["2031-07-13", "2031-08-13"], ["73191", "073191"], [""]]
    tables = {}
    for name in chance.sample(["patients", "visits", "labs", "conditions", "a"], chance.randint(1, 3)):
        columns = {header: chance.choice(cells) for header in chance.sample(headers, chance.randint(2, 7))}
        rows = [[chance.choice(pool) for pool in columns.values()] for _ in range(chance.randint(0, 6))]
        tables[name] = "\n".join(map(",".join, [list(columns), *rows]))
    study = draft(tmp_path, **tables)
    text = study.read_text(encoding="utf-8")
    assert not re.search("zq|2031|73191", text + describe_draft(study))
    answers = {"date_order": "dmy", "date_epoch": "sas", "ignore_leading_zeros": "true"}
    filled = re.sub(r"(\S+): FILL IN", lambda key: f"{key[1]}: {answers.get(key[1], 'x')}", text)
    assert load_study(write(study, filled)).sources
