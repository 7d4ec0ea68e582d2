from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from cgtkg.model import ranking
from cgtkg.model.columns import Columns
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.ranking import best_candidates, filtered_ranks, mean_reciprocal_rank
from cgtkg.schemas.tables.runs import BETAS, RANKS, TOP, RunCard
from cgtkg.schemas.tables.splits import SPLIT_ENTITIES, SPLIT_FACTS
from support.models import run_folder, trained

_QUERY = ["subject_id", "visit_index", "object_id"]


def tied_scores(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 8), rng.integers(1, 30)
    return rng.choice([-np.inf, -1.0, 0.0, 0.5, 2.0], shape), rng.random(shape) < 0.3


@given(st.integers(0, 10**6), st.sampled_from([1, 40, 10**6]))
def test_ranks_agree_with_scipy_on_scores_full_of_ties(seed, most_scores):
    scores, true = tied_scores(seed)
    expected = [
        rankdata(-np.append(scores[row, ~true[row]], scores[row, column]), method="average")[-1]
        for row, column in zip(*true.nonzero(), strict=True)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "MOST_SCORES", most_scores)
        assert filtered_ranks(torch.tensor(scores), *map(torch.tensor, true.nonzero())).tolist() == expected


@given(st.integers(0, 10**6), st.integers(1, 35))
def test_the_best_candidates_break_ties_in_the_order_of_the_entities(seed, count):
    scores, _ = tied_scores(seed)
    columns = Columns.one_each(SimpleNamespace(entity_count=200, type_ranges=[]), torch.device("cpu"))
    batch = SimpleNamespace(candidates=slice(100, None), columns=columns)
    best = best_candidates(batch, torch.tensor(scores), count)
    assert best.entity.tolist() == (100 + np.argsort(-scores, kind="stable")[:, :count]).tolist()


def test_a_model_that_gives_nan_does_not_rank_first(tmp_path):
    model, (history, asked) = trained("popularity", write_split(tmp_path, clinic(10)))
    counted = model.score
    model.score = lambda batch, mode: counted(batch) * 0
    all_tied = mean_reciprocal_rank(model, history, asked["test"])
    model.score = lambda batch, mode: counted(batch) * torch.nan
    assert mean_reciprocal_rank(model, history, asked["test"]) == all_tied < 0.5


@pytest.fixture
def by_hand(tmp_path):
    """Patient b is the test patient. In training: x 4 times, y 2, z 1, w 1; `never` not at all."""
    visits = {"a": ["xw", "x", "x"], "b": ["xy", "xyz", ["z", "w", "never"]]}
    facts = [
        (p, "diagnosis", code, v)
        for p, own in visits.items()
        for v, codes in enumerate(own, 1)
        for code in codes
    ]
    split = write_split(tmp_path / "split", [*facts, ("a", "medication", "m", 2)], "3")
    folder = run_folder("recurrence", split, tmp_path / "run")
    names = {row["entity_id"]: row["name"] for row in SPLIT_ENTITIES.read(split).to_pylist()}

    def test_rows(table):
        return [
            row | {"name": names[row["object_id"]]}
            for row in table.read(folder).to_pylist()
            if row["split"] == "test"
        ]

    return folder, test_rows


def test_recurrence_ranks_as_worked_out_by_hand(by_hand):
    _, test_rows = by_hand
    ranks = {
        row["name"]: (row["rank"], row["repeated"], row["rank_without_history"]) for row in test_rows(RANKS)
    }
    assert ranks == {"z": (3, True, None), "w": (3, False, None), "never": (3, False, None)}


def test_a_new_answer_competes_only_with_what_the_patient_never_had(by_hand):
    _, test_rows = by_hand
    assert {row["name"]: row["rank_new"] for row in test_rows(RANKS)} == {"z": None, "w": 1, "never": 1}


@pytest.mark.parametrize(("cohort", "setting"), [("4", "forecast"), ("all", "forecast"), ("all", "today")])
def test_popularity_and_recurrence_rank_new_answers_alike_and_as_scipy_does(tmp_path, cohort, setting):
    facts = clinic(30)
    split = write_split(tmp_path / "split", facts, cohort)
    popularity, recurrence = (
        RANKS.read(run_folder(name, split, tmp_path / name, setting)).to_pandas().sort_values(_QUERY)
        for name in ("popularity", "recurrence")
    )
    assert np.array_equal(popularity["rank_new"], recurrence["rank_new"], equal_nan=True)
    assert not np.array_equal(popularity["rank"], recurrence["rank"])

    every = pd.concat(table.read(split).to_pandas() for table in SPLIT_FACTS.values())
    counts = SPLIT_FACTS["train"].read(split).to_pandas()["object_id"].value_counts()
    new = popularity[~popularity["repeated"]]
    assert 0 < len(new) < len(popularity)
    for answer in new.itertuples():
        alike = every[every["relation_id"] == answer.relation_id]
        had = alike[(alike["subject_id"] == answer.subject_id) & (alike["visit_index"] <= answer.visit_index)]
        candidates = [*set(alike["object_id"]) - set(had["object_id"]), answer.object_id]
        assert answer.rank_new == rankdata(-counts.reindex(candidates, fill_value=0))[-1]


def test_the_top_lists_every_target_with_nothing_removed(by_hand):
    _, test_rows = by_hand
    top = [(row["rank"], row["name"], row["is_true"]) for row in test_rows(TOP)]
    diagnoses = [(1, "x", False), (2, "y", False), (3, "z", True), (4, "w", True), (5, "never", True)]
    assert top == [*diagnoses, (1, "m", False)]


def test_a_small_cohort_has_no_probabilities_and_says_why(by_hand):
    folder, _ = by_hand
    assert TOP.read(folder)["probability"].null_count == len(TOP.read(folder))
    assert "200 validation visits" in str(RunCard.read(folder).uncalibrated_because)
    assert len(BETAS.read(folder)) == 0
