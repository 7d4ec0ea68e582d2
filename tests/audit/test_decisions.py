"""No order of the manual's steps loses a decision, and withdrawing one is deliberate."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import AUDIT
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.pipelines.review.handout import hand_out
from cgtkg.pipelines.review.keeping import take_in
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import Fact, Phrase, key_of
from support.application import clinic_rows, contents, make, write_records, write_study
from support.audit import audited, fill_in, offenders, page_text, sheet_rows
from support.graphs import named_facts

pytestmark = pytest.mark.usefixtures("without_figures")
ROWS = clinic_rows(12)
KEYS = "cohorts: [4]\nreview_sample: 2\n"


def reject_all(workbook):
    fill_in(workbook, "facts", "verdict", lambda row: "wrong")
    return {
        (row["patient_id"], row["visit"], row["relation"], row["entity"])
        for row in sheet_rows(workbook, "facts")
    }


def merge(workbook, spelling, into):
    fill_in(workbook, "spellings", "merge_into", lambda row: into if row["spelling"] == spelling else None)


def names(output):
    return {fact[3] for fact in named_facts(output)}


def test_two_rounds_outlive_their_workbooks_and_the_output_folder(tmp_path):
    output = audited(write_study(tmp_path, KEYS, ROWS)).output
    facts = named_facts(output)
    rejected = reject_all(shutil.move(output / "audit/review.xlsx", tmp_path / "review.xlsx"))
    merge(shutil.move(output / "audit/worklist.xlsx", tmp_path / "worklist.xlsx"), "drug 0", "drug A")
    audited(write_study(tmp_path, f"{KEYS}review: review.xlsx\nsynonyms: worklist.xlsx", ROWS))

    # The second review overwrites the first, and the study names the second worklist in the first's place.
    rejected |= reject_all(shutil.move(output / "audit/review.xlsx", tmp_path / "review.xlsx"))
    merge(shutil.move(output / "audit/worklist.xlsx", tmp_path / "worklist-2.xlsx"), "drug 1", "drug B")
    study = write_study(tmp_path, f"{KEYS}review: review.xlsx\nsynonyms: worklist-2.xlsx", ROWS)
    workspace = audited(study)
    renamed = {"drug 0": "drug A", "drug 1": "drug B"}
    expected = {(*fact[:3], renamed.get(fact[3], fact[3])) for fact in facts - {*map(as_exported, rejected)}}
    assert len(rejected) == 12
    assert named_facts(output) == expected
    assert "Verdicts on facts 12 6 0 0 0 Merges of spellings 2 1 0 0 0" in page_text(workspace, "decided")
    assert not any(verify(output).faults.values())
    assert stat.S_IMODE((tmp_path / "clinic.decisions").stat().st_mode) == 0o600

    shutil.rmtree(output)
    for workbook in tmp_path.glob("*.xlsx"):
        workbook.unlink()
    assert named_facts(audited(study, page=False).output) == expected


def test_a_workbook_in_a_subfolder_is_named_until_its_answers_are_taken_in(tmp_path, caplog):
    workspace = audited(write_study(tmp_path, KEYS, ROWS), page=False)
    study, output = workspace.study, workspace.output
    hand_out(study, output)
    (inner := output / "audit/old/May").mkdir(parents=True)
    shutil.copy(output / "audit/worklist.xlsx", inner / "blank.xlsx")
    (inner / "notes.csv").write_text("who,when\nward 3,Monday\n")
    (inner / "~$review.xlsx").write_text("Excel's lock")
    shutil.make_archive(output / "audit/back", "zip", inner)
    (unreadable := inner.parent / "review.ods").touch()
    rejected = reject_all(shutil.copy(output / "audit/review.xlsx", inner / "review.xlsx"))

    take_in(study, output)
    assert ": 2 (audit/old/May/review.xlsx, audit/old/review.ods)." in caplog.text
    assert "audit/back.zip is not opened" in caplog.text
    assert not read_decisions(study).verdicts

    caplog.clear()
    unreadable.unlink()
    shutil.copy(inner / "review.xlsx", output / "audit/back.xlsx")
    take_in(study, output)
    assert "not taken in" not in caplog.text
    assert len(read_decisions(study).verdicts) == len(rejected) > 0


def as_exported(fact):
    return (*fact[:3], fact[3].replace("drug A", "drug 0"))


def test_a_withdrawal_is_reported_and_an_old_workbook_does_not_undo_it(tmp_path):
    study = write_study(tmp_path, KEYS, ROWS)
    output = audited(study).output
    facts = named_facts(output)
    reject_all(output / "audit/review.xlsx")
    merge(output / "audit/worklist.xlsx", "drug 0", "drug A")

    before = contents(tmp_path, ".")
    assert "decisions to take in" in str(verify(output).faults["visit_records"])
    assert contents(tmp_path, ".") == before
    assert "reviewed_facts_are_correct" in offenders(audited(study))

    fill_in(output / "audit/worklist-2.xlsx", "decisions", "change_to", lambda row: "Withdraw")
    workspace = audited(study)
    assert named_facts(output) == facts
    assert "decisions withdrew 7 of the earlier ones" in page_text(workspace)
    listed = sheet_rows(output / "audit/worklist-3.xlsx", "decisions")
    assert {(row["decided"], row["state"]) for row in listed} == {
        ("wrong", "withdrawn"),
        ("drug A", "withdrawn"),
    }

    fill_in(output / "audit/review.xlsx", "facts", "comment", lambda row: "saved again")
    shutil.copy(output / "audit/worklist.xlsx", output / "audit/copy.xlsx")
    runner = make(workspace, AUDIT)
    assert named_facts(output) == facts
    assert [stage.name for stage in runner.entered if runner.status(stage).made] == ["audit"]

    # The same facts are drawn again, and this time the verdict stands.
    assert reject_all(output / "audit/review-2.xlsx") == facts - named_facts(
        audited(study, page=False).output
    )


def test_a_build_that_fails_keeps_what_it_took_in_and_a_renamed_study_is_stopped(tmp_path):
    study = write_study(tmp_path, KEYS, ROWS)
    output = audited(study).output
    rejected = reject_all(output / "audit/review.xlsx")
    write_records(tmp_path / "records.csv", [])
    with pytest.raises(UserError, match="no records"):
        audited(study)
    (output / "audit/review.xlsx").unlink()

    renamed = write_study(tmp_path, KEYS, ROWS).rename(tmp_path / "renamed.yaml")
    with pytest.raises(UserError, match=r"clinic\.decisions, and now there is no .*renamed\.decisions"):
        audited(renamed)
    (tmp_path / "clinic.decisions").rename(tmp_path / "renamed.decisions")
    assert not rejected & named_facts(audited(renamed).output)

    # A copy of the study has a log of its own, which lacks the first round.
    reject_all(shutil.move(output / "audit/review.xlsx", tmp_path / "second.xlsx"))
    copy = audited(write_study(tmp_path, f"{KEYS}review: second.xlsx", ROWS), tmp_path / "other")
    assert "which this study's log does not have" in page_text(copy)


def test_a_synonym_table_means_only_what_it_says_today(tmp_path):
    study = write_study(tmp_path, f"{KEYS}synonyms: merges.csv", ROWS)
    (tmp_path / "merges.csv").write_text("spelling,merge_into\ndrug 0,drug A\ndrug 1,drug B\n")
    assert {"drug A", "drug B"} <= names(audited(study, page=False).output)
    (tmp_path / "merges.csv").write_text("spelling,merge_into\ndrug 0,drug A\n")
    assert {"drug A", "drug 1"} <= names(audited(study, page=False).output)
    assert not list(tmp_path.glob("*.decisions"))


def test_where_the_log_lies(tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    study, output = write_study(project, "", ROWS), tmp_path / "results" / "out"

    def place(study, records=None):
        return Workspace.open(study, records, output).study.decisions

    assert place(study) == project / "clinic.decisions"
    assert place("facts", project / "records.csv") == tmp_path / "results/out.facts.decisions"
    # Whoever runs the tests may be root, whom no mode keeps out.
    monkeypatch.setattr(os, "access", lambda folder, mode: folder != project)
    assert place(study) == tmp_path / "results/out.clinic.decisions"
    (project / "clinic.decisions").touch()
    assert place(study) == project / "clinic.decisions"
    assert place(write_study(project, "decisions: ../shared.log", ROWS)) == tmp_path / "shared.log"


def test_a_log_that_cannot_be_written_stops_the_build(tmp_path):
    review(tmp_path / "audit/a.xlsx", {FACTS[0]: "wrong"})
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="The new decisions cannot be kept in"):
        take_in(Study(name="test", decisions=tmp_path / "file" / "log"), tmp_path)


# The rules of the log, without a build.

FACTS = [Fact("007", None, float(visit), "diagnosis", "asthma") for visit in range(4)]


def save(path, header, rows, sheet="Sheet"):
    path.parent.mkdir(exist_ok=True)
    workbook = openpyxl.Workbook()
    workbook.active.title = sheet
    for row in (header, *rows):
        workbook.active.append(row)
    workbook.save(path)


def review(path, verdicts, round_=None):
    save(
        path, ("verdict", "fact_key", "round"), [(word, fact.key, round_) for fact, word in verdicts.items()]
    )


def taken(folder, **keys):
    study = Study(name="test", decisions=folder / "test.decisions", **keys)
    take_in(study, folder)
    return read_decisions(study)


def test_a_reviewer_may_correct_a_verdict_but_not_another_reviewers(tmp_path):
    first, second = tmp_path / "first.xlsx", tmp_path / "second.xlsx"
    review(first, {FACTS[0]: "wrong", FACTS[1]: "wrong", FACTS[2]: "wrong"})
    taken(tmp_path, review=[first])
    review(first, {FACTS[0]: "wrong", FACTS[1]: "correct", FACTS[2]: None})
    review(second, {FACTS[0]: "correct"})
    expected = {FACTS[0]: "wrong", FACTS[1]: "correct", FACTS[2]: "wrong"}
    assert taken(tmp_path, review=[first, second]).verdicts == expected
    review(second, {FACTS[0]: "unsure"})
    assert taken(tmp_path, review=[first, second]).verdicts == expected


def test_a_later_merge_turns_an_earlier_one_round_and_two_at_once_are_refused(tmp_path):
    header = ("relation", "spelling", "looks_like", "merge_into")
    save(tmp_path / "audit/a.xlsx", header, [("symptom", "ache", None, "pain")])
    taken(tmp_path)
    save(tmp_path / "audit/b.xlsx", header, [("symptom", "pain", None, "ache")])
    assert taken(tmp_path).merges == [("symptom", "pain", "ache")]
    save(tmp_path / "audit/c.xlsx", header, [("sign", "SECRET", None, into) for into in "xy"])
    with pytest.raises(UserError, match=r"row 3: .*row 2 decides the same name otherwise") as raised:
        taken(tmp_path)
    assert "SECRET" not in str(raised.value)


def test_decisions_on_terms_can_be_changed(tmp_path):
    rows = [("Gut Rot", "finding", "接受", None), ("tummy ache", "finding", None, "abdominal pain")]
    rows += [("came by bus", "finding", "reject", None), ("unseen", "finding", None, None)]
    save(tmp_path / "audit/a.xlsx", ("phrase", "read_as", "decision", "merge_into"), rows)
    decisions = taken(tmp_path)
    assert [term[:4] for term in decisions.terms] == [
        ("gut rot", "Gut Rot", "finding", "user"),
        ("tummy ache", "abdominal pain", "finding", "user"),
    ]
    assert decisions.rejected_phrases == ["came by bus"]

    changes = [(key_of(Phrase("gut rot", "finding")), "reject", 2)]
    save(tmp_path / "audit/b.xlsx", ("decision_key", "change_to", "round"), changes)
    assert taken(tmp_path).rejected_phrases == ["came by bus", "gut rot"]


def test_nothing_that_was_filled_in_or_kept_is_passed_over(tmp_path):
    with pytest.raises(UserError, match=r"'review' names .*which is not there"):
        taken(tmp_path, review=[tmp_path / "mistyped.xlsx"])
    save(tmp_path / "audit/a.xlsx", ("verdict", "entity"), [("wrong", "asthma")], sheet="facts")
    with pytest.raises(UserError, match="has lost its column 'fact_key'"):
        taken(tmp_path)
    review(tmp_path / "audit/a.xlsx", {FACTS[0]: "wrong"})
    (tmp_path / "test.decisions").write_text('{"intakes": [{"decis')
    with pytest.raises(UserError, match="is damaged"):
        taken(tmp_path)
    assert (tmp_path / "test.decisions").read_text() == '{"intakes": [{"decis'


STEP = st.tuples(
    st.sampled_from(["fill", "fill", "delete", "copy", "save"]),
    st.sampled_from("ab"),
    st.dictionaries(st.sampled_from(FACTS), st.sampled_from(["correct", "wrong", "withdraw"]), min_size=1),
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(STEP, max_size=7))
def test_the_last_word_stands_whatever_becomes_of_the_workbooks(steps):
    with tempfile.TemporaryDirectory() as scratch:
        folder, expected, round_ = Path(scratch), {}, 1
        for action, name, verdicts in steps:
            file = folder / "audit" / f"{name}.xlsx"
            if action == "fill":
                review(file, verdicts, round_)
                expected |= verdicts
            elif action == "delete":
                file.unlink(missing_ok=True)
            elif file.exists():
                workbook = openpyxl.load_workbook(file)
                workbook.create_sheet()
                workbook.save(file if action == "save" else file.with_stem(f"{name}-copy"))
            decisions = taken(folder)
            round_ = decisions.next_round
            assert decisions.verdicts == {fact: word for fact, word in expected.items() if word != "withdraw"}
