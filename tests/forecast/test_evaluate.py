import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from cgtkg.assets.commands.evaluate import evaluate
from cgtkg.assets.stages.declared import EVALUATION
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.graph import ENTITIES
from cgtkg.schemas.tables.splits import SPLIT_FACTS
from support.application import clinic_rows, contents, make, metrics, trained_output, write_records

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1"
FIRST, SECOND = "21/01/2020", "21/02/2020"
DIAGNOSES = 14
"""In the clinic that the models were trained on."""


@pytest.fixture
def scores(output, tmp_path):
    """The metrics of CG-TKG-all's pathsum and recurrence on some rows, by setting, model and relation."""

    def scored(rows, **options):
        records = write_records(tmp_path / "other.csv", rows)
        table = evaluate(output, records, **{"cohort": "all"} | options)
        return table.to_pandas().set_index(["setting", "model", "relation"]).sort_index()

    return scored


def two_visits(patient, first, second):
    return [[patient, FIRST, "diagnosis", first], [patient, SECOND, "diagnosis", second]]


def test_the_studys_own_test_patients_give_its_metrics_and_intervals(output, rows, tmp_path):
    own = shutil.copytree(output, tmp_path / "own")
    make(Workspace.in_service(own), EVALUATION)
    codes = ENTITIES.read(own).to_pandas().set_index("entity_id")["name"]
    tested = set(codes[SPLIT_FACTS["test"].read(own / "splits/CG-TKG-all")["subject_id"].to_numpy()])
    records = write_records(tmp_path / "test.csv", [row for row in rows if row[0] in tested])
    before = contents(own, ".")

    table = evaluate(own, records, to=tmp_path / "scores", cohort="all")

    assert contents(own, ".") == before
    expected = metrics(own).query("cohort == 'all'").reset_index(drop=True)
    assert set(expected.model) == {"pathsum", "recurrence"}
    assert set(expected.setting) == {"forecast", "today"}
    pd.testing.assert_frame_equal(table.to_pandas(), expected, rtol=1e-12)
    for name in ("metrics", "comparison", "breakdown", "contrasts"):
        theirs = pd.read_parquet(own / "evaluation" / f"{name}.parquet").query("cohort == 'all'")
        ours = pd.read_parquet(tmp_path / "scores" / f"{name}.parquet")
        pd.testing.assert_frame_equal(ours, theirs.reset_index(drop=True), rtol=1e-9)
    page = (tmp_path / "scores" / "evaluation.html").read_text(encoding="utf-8")
    assert "scored on other records" in page
    assert f"{len(tested)} test patients" in page
    assert not [code for code in tested if code in page]


def test_visits_that_the_models_were_trained_on_are_recognised_and_not_scored(output, scores, rows, caplog):
    codes = ENTITIES.read(output).to_pandas().set_index("entity_id")["name"]
    tested = set(codes[SPLIT_FACTS["test"].read(output / "splits/CG-TKG-all")["subject_id"].to_numpy()])
    unseen = scores([row for row in rows if row[0] in tested])
    assert "trained or validated on" not in caplog.text

    corrected = [*next(row for row in rows if row[0] not in tested)[:3], "corrected since"]
    everyone = scores([*rows, corrected])
    assert everyone.queries.equals(unseen.queries)
    assert "visits that the models were trained or validated on" in caplog.text
    assert "because the models were trained or validated on every visit of theirs" in caplog.text
    assert "records a target" not in caplog.text
    with pytest.raises(UserError, match="trained or validated on"):
        scores([row for row in rows if row[0] not in tested])


def test_patients_without_a_later_visit_are_told_apart_from_those_without_a_target(scores, caplog):
    later = [["late", "21/01/2030", "diagnosis", "d1"], ["mute", "21/01/2030", "symptom", "s1"]]
    earlier = [row for code in ("early", "late", "mute") for row in two_visits(code, "d1", "d1")]
    assert set(scores(earlier + later, since=date(2030, 1, 1)).queries) == {1}
    assert "1 patient, because they have no visit from 2030-01-01 on" in caplog.text
    assert "1 patient, because no visit that is scored, from 2030-01-01 on, records" in caplog.text


def test_an_answer_that_no_model_saw_counts_and_ties_for_last(scores, caplog):
    scored = scores([*two_visits("a", "d1", "unseen 1"), *two_visits("b", "d1", "unseen 2")])
    # Behind every diagnosis of the training records, and level with the other unseen one.
    assert scored.queries.tolist() == [2] * len(scored)
    assert scored.mrr.tolist() == pytest.approx([1 / (DIAGNOSES + 1.5)] * len(scored))
    assert "2 of 4 facts" in caplog.text
    assert "still count: 2 of 2" in caplog.text


def test_recurrence_follows_an_entity_that_it_never_saw(scores):
    mrr = scores(two_visits("a", "unseen", "unseen")).mrr
    assert mrr["forecast", "recurrence", "all"] == 1
    assert mrr["forecast", "pathsum", "all"] == pytest.approx(1 / (DIAGNOSES + 1))


def test_neither_codes_nor_unknown_facts_change_a_trained_models_scores(scores, rows):
    """The first records have the codes of training patients, whose own facts must play no part."""
    same_codes = [[f"p{int(row[0][1:]) - 60:04}", *row[1:]] for row in rows if "p0061" <= row[0] <= "p0080"]
    other_codes = [[f"x{row[0]}", *row[1:]] for row in same_codes]
    unknown = [[*row[:2], relation, "unseen"] for row in other_codes for relation in ("symptom", "pulse")]
    scored = scores(same_codes)
    pd.testing.assert_frame_equal(scored, scores(other_codes + unknown))
    asked = [row for row in same_codes if row[1] != FIRST and row[2] != "symptom"]
    assert scored.queries["forecast", "pathsum", "all"] == len(asked)


def test_patients_who_are_left_out_are_counted_and_few_are_not_shown(scores, tmp_path, caplog):
    scored = scores(
        [
            *two_visits("scored", "d1", "d1"),
            ["once", FIRST, "diagnosis", "d1"],
            ["once too", FIRST, "diagnosis", "d2"],
            ["no target", FIRST, "diagnosis", "d1"],
            ["no target", SECOND, "symptom", "s1"],
            *two_visits("in doubt", "d1", "d2"),
            ["in doubt", "31/02/2020", "diagnosis", "d3"],
        ],
        to=tmp_path / "scores",
    )
    assert set(scored.queries) == {1}
    page = (tmp_path / "scores" / "evaluation.html").read_text(encoding="utf-8")
    for said in (
        "2 patients, because they have only one visit",
        "1 patient, because no visit after their first records a target",
        "1 patient, because a quarantined row",
        "1 row could not be read",
        "no scores of under 5 patients",
    ):
        assert said in caplog.text
        assert said in page
    assert "<table" not in page


def test_records_without_a_query_are_refused_with_the_reason(scores, tmp_path):
    with pytest.raises(
        UserError, match=r"Nothing can be scored.*1 patient, because they have only one visit"
    ):
        scores([["once", FIRST, "diagnosis", "d1"]], to=tmp_path / "scores")
    assert not (tmp_path / "scores").exists()


def test_a_named_model_is_scored_beside_recurrence_on_each_of_its_cohorts(scores):
    scored = scores(two_visits("a", "d1", "d1"), model="PathSum", cohort=None).reset_index()
    assert set(zip(scored.cohort, scored.model, strict=True)) == {
        (cohort, model) for cohort in ("3", "all") for model in ("pathsum", "recurrence")
    }
    with pytest.raises(UserError, match="rl4tkgr is not scored: it serves only its own cohort"):
        scores(two_visits("a", "d1", "d1"), model="rl4tkgr", cohort=None)


def test_only_an_earlier_evaluations_files_are_replaced(scores, output, tmp_path):
    rows, folder = two_visits("a", "d1", "d1"), tmp_path / "scores"
    folder.mkdir()
    for name in ("metrics.parquet", "manifest.json", "evaluation.html"):
        (folder / name).write_text("mine")
        with pytest.raises(UserError, match=f"{name} exists"):
            scores(rows, to=folder, model="recurrence")
        assert contents(folder, ".") == {name: b"mine"}
        (folder / name).unlink()

    (folder / "notes.txt").write_text("mine")
    scores(rows, to=folder, model="recurrence")
    scores(rows + two_visits("b", "d1", "d2"), to=folder, model="recurrence")
    assert set(pd.read_parquet(folder / "metrics.parquet").queries) == {2}
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "metrics.parquet").stat().st_mode & 0o077 == 0

    (folder / "evaluation.html").write_text("edited")
    for refused in (folder, folder / "notes.txt", output / "evaluation"):
        with pytest.raises(UserError, match=r"[Nn]ame a(nother)? folder"):
            scores(rows, to=refused)
    assert (folder / "evaluation.html").read_text() == "edited"


def test_the_models_that_cannot_be_scored_are_named_in_one_sentence(tmp_path, caplog):
    study = "cohorts: [4]\nmodels: [transe, distmult]\ntraining: {transe: {epochs: 1}, distmult: {epochs: 1}}"
    output = trained_output(tmp_path, study, clinic_rows(30))
    evaluate(output, write_records(tmp_path / "other.csv", two_visits("a", "disease 1", "disease 1")))
    assert caplog.text.count("not scored") == 1
    assert "distmult and transe are not scored" in caplog.text


def test_a_released_folder_is_evaluated(tmp_path, caplog):
    release = shutil.copytree(RELEASED, tmp_path / "release")
    before = contents(release, ".")
    records = pd.read_csv(release / "records.csv").drop_duplicates()
    records.assign(patient_id="other " + records.patient_id).to_csv(tmp_path / "records.csv", index=False)
    table = evaluate(release / "stored", tmp_path / "records.csv", to=tmp_path / "scores").to_pandas()
    assert contents(release, ".") == before

    visit = records.columns[1]
    later = records[records[visit] > records.groupby("patient_id")[visit].transform("min")]
    asked = later.relation.isin(["diagnosis", "medication"]).sum()
    together = table.query("relation == 'all'")
    assert dict(zip(together.model, together.queries, strict=True)) == {"pathsum": asked, "recurrence": asked}
    assert "rl4tkgr is not scored" in caplog.text
    assert "Synthetic data" in (tmp_path / "scores" / "evaluation.html").read_text(encoding="utf-8")


def test_every_kind_of_model_reproduces_its_scores_and_survives_foreign_records(tmp_path):
    rows = clinic_rows(patients=70, visits=(2, 3))
    study = """
cohorts: [all]
models: [trans, transformer, retain, trees, popularity]
training: {trans: {epochs: 1}, transformer: {epochs: 1}, retain: {epochs: 1}, trees: {trees: 5}}
"""
    output = trained_output(tmp_path, study, rows)
    make(Workspace.in_service(output), EVALUATION)
    codes = ENTITIES.read(output).to_pandas().set_index("entity_id")["name"]
    tested = set(codes[SPLIT_FACTS["test"].read(output / "splits/CG-TKG-all")["subject_id"].to_numpy()])
    own = [row for row in rows if row[0] in tested]
    table = evaluate(output, write_records(tmp_path / "test.csv", own))
    pd.testing.assert_frame_equal(table.to_pandas(), metrics(output), rtol=1e-12)

    foreign = [[*row[:3], f"other {row[3]}"] for row in own]
    scored = evaluate(output, write_records(tmp_path / "foreign.csv", foreign)).to_pandas()
    assert scored.queries.tolist() == metrics(output).queries.tolist()
    assert (scored.query("model != 'recurrence'").hits_3 == 0).all()
