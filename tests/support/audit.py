"""A small synthetic hospital whose export is faultless, and ways to read what the audit says of it."""

import csv
import html
import io
import re
from datetime import date, timedelta

import openpyxl

from cgtkg.assets.stages.declared import AUDIT, QUALITY_REPORT
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.audit.check import read_results
from cgtkg.schemas.tables.audit import CHECKS
from support.application import make

STUDY = """
input: export
cohorts: [4]
crosswalks: {procedure: {file: groups.csv, code: code, group: group}}
sources:
  patients: {file: patients, patient_id: id, sex: sex, birth: born, death: died}
  visits:
    file: visits
    patient_id: id
    visit_id: visit
    visit_date: start
    visit_end: end
    age: age
    facts:
      diagnosis: {code: diagnosis, lookup: {file: dictionary, code: code, name: name}}
      procedure: {code: procedure}
      symptom: {text: note}
      medication: {text: prescription}
      habit: {flag: smoker}
  labs:
    file: labs
    patient_id: id
    visit_id: visit
    time: time
    facts:
      lab_result: {measurement: value, name: test, range: range}
  other:
    file: other
    patient_id: id
    visit_id: visit
    facts:
      any: {relation: relation, code: entity}
  allergies:
    file: allergies
    optional: true
    patient_id: id
    visit_id: visit
    facts:
      allergy: {code: allergy}
"""
DISEASES = ("慢性胃炎", "胃溃疡", "反流性食管炎", "asthma")


def hospital(patients=100):
    """Each table's rows, by its file's name. Every patient has four visits, 30 days apart."""
    tables = {name: [] for name in ("patients", "visits", "labs", "other")}
    tables["dictionary"] = [{"code": f"D{place}", "name": name} for place, name in enumerate(DISEASES)]
    for number in range(patients):
        code = f"PT{number:04}"
        tables["patients"].append({"id": code, "sex": "FM"[number % 2], "born": "1960-03-17", "died": ""})
        for index in range(4):
            day, visit = (
                date(2021, 1, 13) + timedelta(number + 30 * index),
                {"id": code, "visit": f"V{index}"},
            )
            times = {"start": day, "end": day + timedelta(1), "age": ""}
            facts = {"diagnosis": f"D{number % 4}", "procedure": "X1", "note": "headache", "smoker": "no"}
            tables["visits"].append(visit | times | facts | {"prescription": "黄芪30g", "remark": ""})
            tables["labs"].append(visit | {"time": "", "test": "WBC", "value": "11", "range": "3.5-9.5"})
            tables["other"].append(visit | {"relation": "sign", "entity": "pallor"})
    return tables


def write_hospital(folder, tables, keys=""):
    """The study file. A row's `surplus` is a field that the header lacks."""
    (folder / "export").mkdir(exist_ok=True)
    for name, rows in tables.items():
        with (folder / "export" / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            header = [column for column in rows[0] if column != "surplus"]
            csv.writer(file).writerows([header, *(row.values() for row in rows)])
    (folder / "groups.csv").write_text("code,group\nX1,gastroscopy\n", encoding="utf-8")
    (folder / "hospital.yaml").write_text(STUDY + keys, encoding="utf-8")
    return folder / "hospital.yaml"


def audited(study, output=None, records=None, page=True):
    """The workspace, built as far as the quality report without Dagster."""
    workspace = Workspace.open(study, records, output or study.parent / "out")
    return make(workspace, QUALITY_REPORT if page else AUDIT).workspace


def offenders(workspace):
    return {one.check: one.failed for one in read_results(CHECKS, workspace.output) if one.status != "pass"}


def page_text(workspace, section=None):
    """The report's words, or those of the element with that id."""
    page = (workspace.output / "reports" / "quality.html").read_text(encoding="utf-8")
    part = re.search(rf'<(\w+)[^>]* id="{section}".*?</\1>' if section else "<body>.*", page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())


def sheet_rows(path, sheet):
    header, *rows = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))[sheet].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill_in(path, sheet, column, answer):
    """Write `answer(row)` into each row of that very file, as a person would."""
    rows, workbook = sheet_rows(path, sheet), openpyxl.load_workbook(path)
    for number, row in enumerate(rows, start=2):
        workbook[sheet].cell(number, list(row).index(column) + 1, answer(row))
    workbook.save(path)
