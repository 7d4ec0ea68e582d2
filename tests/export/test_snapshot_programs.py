"""A snapshot program gets the history that the built-in models get, or its scores are doubted."""

import logging
from itertools import groupby

import pandas as pd
import pytest

from cgtkg.assets.stages.declared import EVALUATION_REPORT, EXTERNAL_RANKS, TEXT_EXPORT
from cgtkg.assets.stages.stage import Planner
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.export.snapshot_programs import is_in_doubt
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.external_scores import ScoreFile
from support.application import built_splits, clinic_rows, make, write_study


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    keys = "cohorts: [2, 3, 5, all]\nexports: [text]"
    workspace = built_splits(tmp_path_factory.mktemp("clinic"), keys, clinic_rows(120, visits=(2, 3, 5)))
    return make(workspace, TEXT_EXPORT).workspace


def snapshots(folder, *splits):
    """Each file is cut wherever its time changes, and the times are then forgotten."""
    cut = []
    for split in splits:
        lines = [line.split("\t") for line in (folder / f"{split}.txt").read_text("utf-8").splitlines()]
        cut += [{tuple(fact[:3]) for fact in facts} for _, facts in groupby(lines, lambda fact: fact[3])]
    return cut


def patients(snapshot):
    return {subject for subject, *_ in snapshot}


@pytest.mark.parametrize("visits", [3, 5])
def test_validation_and_test_follow_the_same_snapshots_which_hold_their_patients(clinic, visits):
    own = clinic.output / f"exports/text/CG-TKG-{visits}"
    scoring = own.with_name(f"{own.name}-for-scoring")
    history = snapshots(scoring, "train", "valid")
    (valid,), (test,) = snapshots(own, "valid"), snapshots(scoring, "test")
    assert history == snapshots(own, "train")
    assert len(history) == visits - 1
    assert all(patients(valid | test) == patients(snapshot) for snapshot in history)
    assert [test] == snapshots(own, "test")
    assert patients(test).isdisjoint(patients(snapshots(own, "train", "valid")[-1]))


def test_the_export_says_which_cohorts_have_no_fair_folder(clinic):
    export = clinic.output / "exports/text"
    advice = (export / "README.txt").read_text(encoding="utf-8")
    assert sorted(one.name for one in export.glob("*-for-scoring")) == [
        "CG-TKG-3-for-scoring",
        "CG-TKG-5-for-scoring",
    ]
    for said in ("CG-TKG-2: not for them", "CG-TKG-all: not for them", "in CG-TKG-5-for-scoring/"):
        assert said in advice


@pytest.mark.parametrize(
    ("cohort", "cause"), [("all", "test patients are not in train.txt"), ("2", "no training visit has both")]
)
def test_scores_from_a_folder_that_is_never_written_are_refused(clinic, cohort, cause):
    entry = ScoreFile(model="retia", cohort=cohort, file=clinic.study.input, for_scoring=True)
    study = clinic.study.model_copy(update={"external_scores": [entry]})
    with pytest.raises(UserError, match=cause):
        EXTERNAL_RANKS.plan(Planner(EXTERNAL_RANKS, study, clinic.output, [], [], dict))


@pytest.mark.parametrize(
    ("model", "cohort", "for_scoring", "expected"),
    [
        ("RE-GCN", "5", False, True),
        ("cen-authors", "3", False, True),
        ("ti-rgn2", "3", False, True),
        ("retia", "all", False, True),
        ("re-net", "all", False, True),
        ("retia", "4", True, False),
        ("re-gcn", "given", False, False),
        ("re-net", "4", False, False),
        ("cenet-authors", "4", False, False),
        ("cen-et", "4", False, False),
        ("census", "4", False, False),
        ("gct", "all", False, False),
    ],
)
def test_which_scores_are_in_doubt(model, cohort, for_scoring, expected):
    entry = ScoreFile(model=model, cohort=cohort, file="x.csv", for_scoring=for_scoring)
    assert is_in_doubt(entry) == expected


def write_true_answers(export, file):
    """The scores of a program that is never wrong, and so leads the page."""
    columns = ["subject_id", "relation_id", "object_id", "visit_index"]
    facts = (pd.read_csv(export / f"{split}.txt", sep="\t", names=columns) for split in ("valid", "test"))
    pd.concat(facts).assign(score=1).to_csv(file, index=False)


def test_a_doubt_stands_wherever_the_model_does_until_the_study_clears_it(tmp_path, caplog):
    keys = "cohorts: [3, 4]\nexports: [text]\nmodels: [recurrence]\n"
    rows = clinic_rows(200, visits=(3, 4, 4, 4))
    output = make(built_splits(tmp_path, keys, rows), TEXT_EXPORT).workspace.output
    write_true_answers(output / "exports/text/CG-TKG-4", tmp_path / "scores.csv")
    doubt = "re-gcn may have had an unfair test history on CG-TKG-4"

    def report(more):
        caplog.clear()
        entry = f"external_scores: [{{model: re-gcn, cohort: 4, file: scores.csv{more}}}]"
        with caplog.at_level(logging.INFO, "cgtkg"):
            make(Workspace.open(write_study(tmp_path, keys + entry, rows), None, output), EVALUATION_REPORT)
        files = [*output.glob("reports/evaluation.html"), *output.glob("reports/evaluation/*")]
        texts = {file.name: file.read_text(encoding="utf-8") for file in files if file.suffix != ".svg"}
        return {name: text for name, text in texts.items() if "re-gcn" in text}

    shown = report("")
    assert {"4-forecast-scores.tex", "4-forecast-by-code.csv", "forecast-overview.csv"} <= set(shown)
    assert [name for name, text in shown.items() if doubt not in text] == []
    tables = [table for table in shown["evaluation.html"].split('class="exhibit"') if "re-gcn" in table]
    assert len(tables) > 5
    assert all(doubt in table for table in tables)
    said = [message for message in caplog.messages if doubt in message]
    assert len(said) == 2  # With the ranks, and with the headline.
    assert all("CG-TKG-4-for-scoring" in message for message in said)

    assert "unfair" not in "".join([*report(", for_scoring: true").values(), caplog.text])
