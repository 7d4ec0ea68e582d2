"""A score that the evaluation page withholds cannot be worked out from those that it shows."""

import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from cgtkg.pipelines.reports.evaluation import write_evaluation_report
from cgtkg.pipelines.reports.evaluation.cohort_results import read_cohort_results
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.tables.results import BETA_BY_VISIT, BREAKDOWN, RELIABILITY
from cgtkg.schemas.tables.runs import RunKey
from support.results import STUDY, save_run, write_cohort

KEY = RunKey("4", "recurrence", "forecast", 0)
TARGETS = ("diagnosis", "medication", "stray")


def queries(patients, **columns):
    return [{"subject_id": patient, "rank": 2} | columns for patient in patients]


def shown(output, runs):
    write_evaluation(STUDY, output, output, runs=runs)
    return read_cohort_results(output, runs)


@pytest.mark.parametrize(("rare", "patients"), [((), 1), (("stray",), 8)])
def test_the_total_less_the_shown_relations_is_not_the_hidden_one(tmp_path, rare, patients):
    write_cohort(tmp_path, targets=TARGETS, rare=rare)
    ranks = [*queries(range(20)), *queries(range(12), relation_id=1, rank=4)]
    runs = [save_run(tmp_path, KEY, ranks + queries(range(patients), relation_id=2, rank=1))]
    write_evaluation(STUDY, tmp_path, tmp_path, runs=runs)
    write_evaluation_report(STUDY, tmp_path, tmp_path, runs=runs, left_out=[])

    total, parts = (
        pd.read_csv(tmp_path / f"reports/evaluation/4-forecast-{name}.csv", encoding="utf-8-sig").iloc[0]
        for name in ("scores", "by-relation")
    )
    assert set(TARGETS) & set(parts.index) == {"diagnosis"}
    rest = (total["MRR"] * (32 + patients) - parts["diagnosis"] * 20) / (12 + patients)
    assert rest == pytest.approx((12 * 25 + patients * 100) / (12 + patients), rel=1e-4)
    assert "Some scores by relation are withheld" in (tmp_path / "reports/evaluation.html").read_text("utf-8")


def test_no_weighted_sum_of_the_shown_scores_is_about_under_five_patients(tmp_path):
    """Such a sum exists just if the subsets' matrix loses rank without some four patients' queries."""
    chance, sizes = random.Random(0), set()
    write_cohort(tmp_path, "all", targets=TARGETS)
    for _ in range(6):
        asked = pd.DataFrame(
            {
                "subject_id": chance.choices(range(9), k=50),
                "relation_id": chance.choices(range(3), (6, 3, 1), k=50),
                "visit_index": chance.choices((2, 3, 4, 5, 12), (6, 4, 2, 2, 1), k=50),
                "repeated": chance.choices((True, False), (1, 4), k=50),
                "rank": 2,
            }
        )
        run = save_run(tmp_path, KEY._replace(cohort="all"), asked.to_dict("records"))
        labels = {
            "all": ["all"] * len(asked),
            "relation": [TARGETS[relation] for relation in asked.relation_id],
            "answer": asked.repeated.map({True: "repeated", False: "new"}),
            "history": asked.visit_index.map({2: "1", 3: "2", 4: "3–4", 5: "3–4", 12: "9+"}),
        }
        rows = shown(tmp_path, [run])[0].rows(BREAKDOWN)
        matrix = np.array([np.array(labels[row["aspect"]]) == row["subset"] for row in rows], int).T
        ranks = {
            np.linalg.matrix_rank(matrix[~asked.subject_id.isin(few)]) for few in combinations(range(9), 4)
        }
        assert ranks == {np.linalg.matrix_rank(matrix)}
        sizes.add(len(rows))
    assert max(sizes) >= 5


def test_a_subset_that_differs_from_another_cohort_by_one_patient_is_withheld(tmp_path):
    asked = {"3": queries(range(9), visit_index=3)}
    asked["all"] = [*queries(range(8), visit_index=3), *queries(range(8), visit_index=2)]
    for cohort in asked:
        write_cohort(tmp_path, cohort)
    runs = [save_run(tmp_path, KEY._replace(cohort=cohort), ranks) for cohort, ranks in asked.items()]
    assert len(shown(tmp_path, runs[1:])[0].rows(BREAKDOWN, aspect="history")) == 2
    assert shown(tmp_path, runs)[1].rows(BREAKDOWN, aspect="history") == []


def test_the_beta_of_all_targets_goes_with_an_unnamed_ones(tmp_path):
    write_cohort(tmp_path, targets=TARGETS, rare=["stray"])
    betas = [row for relation in range(3) for row in queries(range(11), relation_id=relation, beta=0.5)]
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY, betas, betas=betas)])
    assert [row["relation"] for row in results.rows(BETA_BY_VISIT)] == ["diagnosis", "medication"]


def test_a_bin_of_many_candidates_but_few_patients_is_not_drawn(tmp_path):
    write_cohort(tmp_path)
    top = [
        row
        for rank in range(1, 11)
        for patients, probability in ((range(5), 0.15), (range(5, 9), 0.95))
        for row in queries(patients, rank=rank, probability=probability, is_true=False)
    ]
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY, queries(range(9)), top=top)])
    assert [row["bin"] for row in results.rows(RELIABILITY)] == [1]
