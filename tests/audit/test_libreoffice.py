"""Workbooks that a real spreadsheet program has opened and saved still give their decisions."""

import shutil
import subprocess
import zipfile

import pytest

from support.application import clinic_rows, write_study
from support.audit import audited, fill_in, sheet_rows
from support.graphs import named_facts

pytestmark = pytest.mark.skipif(
    not shutil.which("soffice"), reason="there is no LibreOffice (soffice) on PATH"
)
# A spreadsheet takes these for a formula, a number and a date, unless their cells are marked as text.
RENAMED = {"drug 0": "=1+1", "drug 1": "007", "drug 2": "3-14", "drug 3": "黄芪"}


def save_with_libreoffice(workbooks, scratch):
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", scratch]
    subprocess.run([*convert, *workbooks], check=True, capture_output=True, timeout=240)
    for workbook in workbooks:
        with zipfile.ZipFile(shutil.move(scratch / workbook.name, workbook)) as saved:
            assert b"LibreOffice" in saved.read("docProps/app.xml")


@pytest.mark.usefixtures("without_figures")
def test_a_review_and_a_worklist_come_back_through_libreoffice(tmp_path):
    rows = [
        [f"00{code[1:]}", day, kind, RENAMED.get(name, name)] for code, day, kind, name in clinic_rows(12)
    ]
    study = write_study(tmp_path, "cohorts: [4]\nreview_sample: 3\n", rows)
    output = audited(study).output
    review, worklist = output / "audit/review.xlsx", output / "audit/worklist.xlsx"
    facts, sample = named_facts(output), sheet_rows(review, "facts")
    merges = {name: f"中药{place}" for place, name in enumerate(RENAMED.values())}
    assert set(merges) <= {row["spelling"] for row in sheet_rows(worklist, "spellings")}
    fill_in(review, "facts", "verdict", lambda row: "对" if row["relation"] == "symptom" else "错")
    fill_in(worklist, "spellings", "merge_into", lambda row: merges.get(row["spelling"]))

    save_with_libreoffice([review, worklist], tmp_path / "office")

    wrong = {
        (row["patient_id"], row["visit"], row["relation"], row["entity"])
        for row in sample
        if row["relation"] != "symptom"
    }
    assert len(wrong & facts) == 6
    expected = {(*fact[:3], merges.get(fact[3], fact[3])) for fact in facts - wrong}
    assert named_facts(audited(study, page=False).output) == expected
