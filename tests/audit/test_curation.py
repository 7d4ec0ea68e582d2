"""Curating terms: from the count of unread text, through the worklist's sheet, back to the graph."""

import pytest

from cgtkg.schemas.tables.decisions import Fact
from support.audit import audited, fill_in, offenders, page_text, sheet_rows
from support.graphs import named_facts

pytestmark = pytest.mark.usefixtures("without_figures")
STUDY = """
input: visits.csv
cohorts: [2]
review_sample: 40
sources: {visits: {patient_id: id, visit_number: n, facts: {symptom: {text: note}, medication: {text: rx}}}}
"""
ERRAND, IDIOM, NAME = "clinic by bus", "bit out of sorts at work", "nurse zzyzx"


def clinic(folder, keys=""):
    rows = ["id,n,note,rx"]
    for number in range(30):
        rows.append(f"P{number},1,came to the {ERRAND}. a {IDIOM if number < 20 else NAME},黄芪10g 双花10g")
        note, herb = "collywobbles" if number < 5 else "headache", "某某神草" if number < 2 else "甘草"
        rows.append(f"P{number},2,{note},{herb}6g")
    (folder / "visits.csv").write_text("\n".join(rows), encoding="utf-8")
    (folder / "study.yaml").write_text(STUDY + keys, encoding="utf-8")
    return folder / "study.yaml"


def names(output, relation):
    return {fact[3] for fact in named_facts(output) if fact[2] == relation}


def test_a_steward_accepts_merges_and_rejects_in_one_sitting(tmp_path):
    workspace = audited(clinic(tmp_path))
    output, worklist = workspace.output, workspace.output / "audit/worklist.xlsx"
    assert offenders(workspace) == {"text_is_read": 60}
    assert "visits note 60 30 30 0 60 66.7%" in page_text(workspace, "text-columns")
    assert not any(words in page_text(workspace) for words in ("by bus", "sorts", "zzyzx"))
    listed = sheet_rows(worklist, "terms")
    assert [(row["phrase"], row["status"], row["patients"], row["row"], row["column"]) for row in listed] == [
        (ERRAND, "unread", 30, 2, "note"),
        (IDIOM, "unread", 20, 2, "note"),
        (NAME, "unread", 10, 42, "note"),
        ("collywobbles", "learned", 5, 3, "note"),
        ("某某神草", "by_shape", 2, 3, "rx"),
    ]

    # A reviewer rejects one fact of the learned term, which the steward merges in the same round.
    def is_rejected(row):
        return (row["patient_id"], row["entity"]) == ("P0", "collywobbles")

    fill_in(
        output / "audit/review.xlsx", "facts", "verdict", lambda row: "wrong" if is_rejected(row) else None
    )
    decisions = {ERRAND: "reject", IDIOM: "accept", "某某神草": "reject"}
    fill_in(worklist, "terms", "decision", lambda row: decisions.get(row["phrase"]))
    fill_in(worklist, "terms", "merge_into", lambda row: "nausea" if row["status"] == "learned" else None)
    audited(tmp_path / "study.yaml")
    assert names(output, "symptom") == {IDIOM, "nausea", "headache"}
    assert "某某神草" not in names(output, "medication")
    assert {fact[0] for fact in named_facts(output) if fact[3] == "nausea"} == {"P1", "P2", "P3", "P4"}
    assert offenders(workspace) == {"reviewed_facts_are_correct": 1}
    assert [row["phrase"] for row in sheet_rows(output / "audit/worklist-2.xlsx", "terms")] == [NAME]
    assert "mended Text that was not read" in page_text(workspace, "changed-checks")


@pytest.mark.parametrize("keys", ["terms: own.csv", "relations: {symptom: {as_written: true}}"])
def test_the_other_remedies_for_unread_text(tmp_path, keys):
    (tmp_path / "own.csv").write_text(f"name,synonyms\nmalaise,{IDIOM}\n", encoding="utf-8")
    assert offenders(audited(clinic(tmp_path, keys), page=False)) == {}


@pytest.mark.parametrize("scope", ["", ", relation: medication"])
def test_an_ambiguous_synonym_warns_until_it_is_decided(tmp_path, scope):
    herbs = "name,synonyms\n甲草,某某神草|无人用草\n乙草,某某神草|无人用草\n"
    (tmp_path / "herbs.csv").write_text(herbs, encoding="utf-8")
    workspace = audited(clinic(tmp_path, f"terms: {{file: herbs.csv{scope}}}"))
    worklist = workspace.output / "audit/worklist.xlsx"
    assert offenders(workspace)["synonyms_are_unambiguous"] == 1
    assert [(row["patients"], row["row"]) for row in sheet_rows(worklist, "ambiguous")] == [
        *((2, 3), (2, 2), (0, 3), (0, 2))
    ]
    fill_in(
        worklist, "terms", "merge_into", lambda row: "甲草" if row["could_mean"] == "乙草 | 甲草" else None
    )
    assert "synonyms_are_unambiguous" not in offenders(audited(tmp_path / "study.yaml", page=False))
    assert names(workspace.output, "medication") & {"甲草", "某某神草"} == {"甲草"}


def test_workbooks_from_before_there_were_terms_still_apply(tmp_path):
    """Every clause was then an entity, and so was every variant of a herb."""
    study = clinic(tmp_path, "synonyms: worklist.csv\nreview: review.tsv")
    with (tmp_path / "visits.csv").open("a", encoding="utf-8") as records:
        records.write("\nQ,1,胃疼；入院前三天出现反酸,杭白芍6g 云茯苓6g")
    merges = (
        f"relation,spelling,looks_like,merge_into\nsymptom,a {IDIOM},,malaise\nmedication,云茯苓,,云苓块\n"
    )
    (tmp_path / "worklist.csv").write_text(merges, encoding="utf-8")
    rejected = (("symptom", "胃疼"), ("symptom", "入院前三天出现反酸"), ("medication", "杭白芍"))
    verdicts = "".join(f"wrong\t{Fact('Q', None, 1, *fact).key}\n" for fact in rejected)
    (tmp_path / "review.tsv").write_text(f"verdict\tfact_key\n{verdicts}", encoding="utf-8")
    workspace = audited(study, page=False)
    assert "malaise" in names(workspace.output, "symptom")
    assert {fact[3] for fact in named_facts(workspace.output) if fact[0] == "Q"} == {"反酸", "云苓块"}
    assert offenders(workspace)["verdicts_apply"] == 1
