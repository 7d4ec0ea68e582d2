"""A snapshot program gets the history that the built-in models get, or its scores are refused."""

from itertools import groupby

import pytest

from cgtkg.assets.stages.declared import EXTERNAL_RANKS, TEXT_EXPORT
from cgtkg.assets.stages.stage import Planner
from cgtkg.pipelines.export.snapshot_programs import require_fair_history
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.external_scores import ScoreFile
from support.application import built_splits, clinic_rows, make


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
    ("model", "cohort", "for_scoring", "cause"),
    [
        ("RE-GCN", "5", False, "Score test in CG-TKG-5-for-scoring/"),
        ("cen-authors", "3", False, "holds no test patient"),
        ("retia", "all", True, "test patients are not in train.txt"),
        ("re-net", "all", False, "test patients are not in train.txt"),
        ("retia", "2", True, "no training visit has both"),
    ],
)
def test_scores_from_an_unfair_history_are_refused(clinic, model, cohort, for_scoring, cause):
    entry = ScoreFile(model=model, cohort=cohort, file=clinic.study.input, for_scoring=for_scoring)
    study = clinic.study.model_copy(update={"external_scores": [entry]})
    with pytest.raises(UserError, match=cause):
        EXTERNAL_RANKS.plan(Planner(EXTERNAL_RANKS, study, clinic.output, [], []))


def test_other_scores_are_let_through():
    for model, cohort, for_scoring in (
        ("retia", "4", True),
        ("re-gcn", "given", False),
        ("re-net", "4", False),
        ("cenet-authors", "4", False),
        ("gct", "all", False),
    ):
        require_fair_history(ScoreFile(model=model, cohort=cohort, file="x.csv", for_scoring=for_scoring))
