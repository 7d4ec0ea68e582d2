"""All that the report counts is in the worklist, and the report says what to do about a loss."""

from collections import Counter

import pytest

from cgtkg.pipelines.audit.summary import AuditSummary
from support.application import clinic_rows, write_study
from support.audit import audited, hospital, page_text, sheet_rows, write_hospital

pytestmark = pytest.mark.usefixtures("without_figures")


def test_every_count_of_rows_visits_and_patients_can_be_located(tmp_path):
    tables = hospital(12)
    visits, labs = tables["visits"], tables["labs"]
    for row in visits[:4]:
        row["start"] = "not recorded"
    tables["patients"].append(tables["patients"][0] | {"id": "PT0099"})
    visits[5] |= {"age": 95, "prescription": "守上方"}
    visits.append(visits[8] | {"visit": "V8"})
    labs[12] |= {"visit": "V7", "time": visits[12]["start"]}
    labs += [labs[20], labs[20] | {"value": ""}]
    workspace = audited(write_hospital(tmp_path, tables, "quarantine_limit: 20%"))

    worklist, summary = workspace.output / "audit/worklist.xlsx", AuditSummary.read(workspace.output)
    listed = Counter(row["case"] for row in sheet_rows(worklist, "suspects"))
    for row in sheet_rows(worklist, "cells"):
        listed[row["case"]] += row["rows"]
    counted = {one.notice: one.count for one in summary.notices if one.count}
    assert counted.keys() >= {"same_start", "age_capped", "placed_by_time", "repeated_prescription"}
    assert counted == {notice: listed[notice] for notice in counted}

    unused = sheet_rows(worklist, "unused")
    for outcome in ("duplicate", "empty"):
        rows = sum(account.outcomes[outcome] for account in summary.accounts)
        assert sum(row["outcome"] == outcome for row in unused) == rows > 0
    assert {(row["file"], row["row"], row["repeats_row"]) for row in unused} >= {("labs.csv", 50, 22)}

    flow = page_text(workspace, "flow")
    assert "records 13 Lost: no visit with a fact −1 Lost to quarantine: no visit is left −1" in flow
    assert {"case": "patient_in_quarantine", "patient_id": "PT0000", "visit": None} in sheet_rows(
        worklist, "suspects"
    )


def test_no_patients_own_count_of_rows_is_shown(tmp_path):
    rows = clinic_rows(4)
    rows += [["P0000", "2022-01-01", "symptom", "cough"]] * 300 + [
        ["P0000", "2022-01-01", "sign", "rash"]
    ] * 61
    shown = page_text(audited(write_study(tmp_path, "cohorts: [4]", rows)))
    assert "One patient with most of the rows. 1 of 4 patient ids" in shown
    assert "377" not in shown


def test_the_advice_for_cohorts_that_are_too_small_works(tmp_path):
    rows = clinic_rows(24, visits=(3, 5, 6))
    small = audited(write_study(tmp_path, "", rows))
    widest = AuditSummary.read(small.output).widest_cohort
    assert "Set 'cohorts: [3]' and 'at_least: true' in the study" in page_text(small)
    assert widest.valid + widest.test == 24
    mended = audited(write_study(tmp_path, "cohorts: [3]\nat_least: true", rows))
    assert "Fit to train on. Every check passes. CG-TKG-3 can be trained." in page_text(mended)


@pytest.mark.parametrize(
    ("visits", "advice"), [(1, "No patient has a second visit"), (2, "Export more patients")]
)
def test_records_that_no_cohort_would_do_for(tmp_path, visits, advice):
    assert advice in page_text(
        audited(write_study(tmp_path, "cohorts: [2]", clinic_rows(6, visits=(visits,))))
    )
