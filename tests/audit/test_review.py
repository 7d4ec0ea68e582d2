import random
from collections import Counter

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from cgtkg.assets.commands.verify import verify
from cgtkg.pipelines.audit.summary import AuditSummary
from cgtkg.pipelines.reports.quality.review import wilson_interval
from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.pipelines.review.handout import BLANK_REVIEW
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import Fact
from support.audit import audited, fill_in, hospital, offenders, page_text, sheet_rows, write_hospital
from support.graphs import named_facts

KEYS = "review_sample: 10\n"


def records():
    tables = hospital(30)
    for row in tables["visits"]:
        row["prescription"] = "黄芪30g" if row["visit"] == "V0" else "守上方"
    return tables


def as_facts(rows):
    return {(row["patient_id"], row["visit"], row["relation"], row["entity"]) for row in rows}


def test_a_review_from_the_blank_workbook_to_the_graph(tmp_path, without_figures):
    tables = records()
    output = audited(write_hospital(tmp_path, tables, KEYS)).output
    workbook, facts = output / "audit" / "review.xlsx", named_facts(output)
    sample = sheet_rows(workbook, "facts")
    assert set(Counter(row["relation"] for row in sample).values()) == {10}
    assert {row["relation"] for row in sheet_rows(workbook, "schema")} == {fact[2] for fact in facts}
    assert as_facts(sample) <= facts
    repeats = [row for row in sample if row["source_text"] == "守上方"]
    assert {row["earlier_text"] for row in repeats} == {"黄芪30g"}

    # The expert fills in the very file that was written. Meanwhile the export is re-sorted, and a
    # synonym renames what was reviewed.
    rejected = as_facts([row for row in sample if row["relation"] == "symptom"][:3])
    verdicts = {"symptom": "Correct ", "diagnosis": "对", "sign": "unsure"}
    fill_in(
        workbook,
        "facts",
        "verdict",
        lambda row: "wrong" if as_facts([row]) <= rejected else verdicts.get(row["relation"]),
    )
    filled = workbook.read_bytes()
    for rows in tables.values():
        random.Random(0).shuffle(rows)
    (tmp_path / "synonyms.csv").write_text("spelling,merge_into\nheadache,cephalalgia\n", encoding="utf-8")
    keys = f"{KEYS}synonyms: synonyms.csv"
    workspace = audited(write_hospital(tmp_path, tables, keys))
    assert workbook.read_bytes() == filled
    assert {fact[:3] for fact in facts} - {fact[:3] for fact in named_facts(output)} == {
        fact[:3] for fact in rejected
    }
    assert "Facts that a reviewer rejected left the graph – 3 " in page_text(workspace, "settled")
    precision = page_text(workspace, "precision")
    assert "symptom 7 3 0 70.0% (39.7% to 89.2%)" in precision
    assert "diagnosis 10 0 0 100% (72.2% to 100%)" in precision
    assert "medication – – – not reviewed" in precision
    assert offenders(workspace) == {"reviewed_facts_are_correct": 3}
    second = as_facts(sheet_rows(output / "audit" / "review-2.xlsx", "facts"))
    assert {fact[2] for fact in second & as_facts(sample)} == {"medication", "procedure", "lab_result"}
    assert not any(verify(output).faults.values())

    # A patient leaves the records, and takes their verdicts along.
    gone = min(rejected)[0]
    tables = {name: [row for row in rows if row.get("id") != gone] for name, rows in tables.items()}
    workspace = audited(write_hospital(tmp_path, tables, keys))
    theirs = sum(row["patient_id"] == gone and row["relation"] in verdicts for row in sample)
    assert offenders(workspace)["verdicts_apply"] == theirs
    assert (
        sum(one.correct + one.wrong + one.unsure for one in AuditSummary.read(output).review) == 30 - theirs
    )


def test_another_seed_draws_another_sample_and_numbered_visits_can_be_reviewed(tmp_path):
    rows = [
        (f"{patient:03}", visit * 2, "diagnosis", "250.10") for patient in range(50) for visit in range(4)
    ]
    columns = ["patient_id", "visit_number", "relation", "entity"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "records.csv", index=False)

    def build(keys):
        (tmp_path / "study.yaml").write_text(f"extends: facts\ninput: records.csv\ncohorts: [4]\n{keys}")
        return audited(tmp_path / "study.yaml", page=False).output

    first = sheet_rows(build("") / BLANK_REVIEW, "facts")
    second = sheet_rows(build("review_seed: 1") / BLANK_REVIEW, "facts")
    assert len(as_facts(first) & as_facts(second)) < 15

    # Saved as CSV, a spreadsheet has turned the codes into numbers.
    saved = pd.DataFrame(first).assign(verdict="no", patient_id=7, entity=250.1)
    saved.to_csv(tmp_path / "verdicts.csv", index=False, sep=";")
    left = named_facts(build("review: verdicts.csv"))
    assert len(left) == 170
    assert not left & as_facts(first)


def verdicts_in(folder, *books):
    paths = [folder / f"{number}.xlsx" for number in range(len(books))]
    for path, rows in zip(paths, books, strict=True):
        workbook = openpyxl.Workbook()
        for row in [("Verdict", "fact_key"), *rows]:
            workbook.active.append(row)
        workbook.save(path)
    return read_decisions(Study(name="test", review=paths)).verdicts


FACT = Fact("007", None, 2.0, "diagnosis", "asthma")


def test_the_sterner_of_two_reviewers_holds(tmp_path):
    assert verdicts_in(tmp_path, [("wrong", FACT.key)], [(True, FACT.key)]) == {FACT: "wrong"}


@pytest.mark.parametrize(
    ("row", "message"),
    [(("MARKER", FACT.key), "row 2: a verdict is correct"), (("wrong", "MARKER"), "row 2: its fact_key")],
)
def test_a_verdict_that_cannot_be_read_is_never_passed_over(tmp_path, row, message):
    with pytest.raises(UserError, match=message) as raised:
        verdicts_in(tmp_path, [row])
    assert "MARKER" not in str(raised.value)


@given(st.integers(0, 200), st.integers(0, 200))
def test_wilson_intervals_agree_with_scipy(correct, wrong):
    judged = max(correct + wrong, 1)
    expected = binomtest(correct, judged).proportion_ci(method="wilson")
    assert wilson_interval(correct, judged) == pytest.approx(tuple(expected), abs=1e-6)
