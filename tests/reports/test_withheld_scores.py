"""A score that the evaluation page withholds cannot be worked out from those that it shows."""

import random
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from cgtkg.pipelines.reports.evaluation import details, write_evaluation_report
from cgtkg.pipelines.reports.evaluation.cohort_results import read_cohort_results
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.tables.results import BETA_BY_VISIT, BREAKDOWN, BY_CODE, COMPARISON, METRICS, RELIABILITY
from cgtkg.schemas.tables.runs import RunKey
from support.results import STUDY, read, save_run, write_cohort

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


@pytest.mark.parametrize("splits", [1, 2, 3])
def test_no_weighted_sum_of_the_shown_scores_is_about_under_five_patients(tmp_path, splits):
    """Such a sum exists just if the subsets' matrix loses rank without some four patients' queries."""
    chance, sizes = random.Random(splits), set()
    folders = ["all", "all-split-1", "all-split-2"][:splits]
    for folder in folders:
        write_cohort(tmp_path, folder, targets=TARGETS)
    for _ in range(3):
        every = pd.DataFrame(
            {
                "subject_id": chance.choices(range(10), k=60),
                "relation_id": chance.choices(range(3), (6, 3, 1), k=60),
                "visit_index": chance.choices((2, 3, 4, 5, 12), (6, 4, 2, 2, 1), k=60),
                "repeated": chance.choices((True, False), (1, 4), k=60),
                "rank": 2,
            }
        )
        tested = {folder: every.subject_id.isin(chance.sample(range(10), 9)) for folder in folders}
        runs = [
            save_run(tmp_path, KEY._replace(cohort=folder), every[kept].to_dict("records"))
            for folder, kept in tested.items()
        ]
        labels = {
            "all": ["all"] * len(every),
            "relation": [TARGETS[relation] for relation in every.relation_id],
            "history": every.visit_index.map({2: "1", 3: "2", 4: "3–4", 5: "3–4", 12: "9+"}),
        }
        sums = []
        for row in shown(tmp_path, runs)[0].rows(BREAKDOWN):
            if row["aspect"] in labels:
                within = (np.array(labels[row["aspect"]]) == row["subset"]) * sum(tested.values())
                sums += [within] if np.isnan(row["mrr_new"]) else [within, within * ~every.repeated]
        matrix = np.array(sums, int).T
        ranks = {
            np.linalg.matrix_rank(matrix[~every.subject_id.isin(few)]) for few in combinations(range(10), 4)
        }
        assert ranks == {np.linalg.matrix_rank(matrix)}
        sizes.add(len(sums))
    assert max(sizes) >= 5


@pytest.mark.parametrize(
    ("aspect", "sizes", "expected"),
    [
        ("sex", {"F": 11, "M": 11}, {"F", "M"}),
        ("sex", {"F": 40, "M": 10}, set()),
        ("sex", {"F": 40, "M": 30, None: 1}, {"F", "M or unknown"}),
        ("sex", {"F": 9, "M": 30, None: 2}, {"M", "F or unknown"}),
        ("sex", {"F": 8, "M": 30, None: 2}, set()),
        ("sex", {"F": 40, "M": 30, None: 11}, {"F", "M", "unknown"}),
        ("age", {17: 2, 18: 12, 59: 20, 90: 30}, {"40–59", "80+"}),
    ],
)
def test_a_small_sex_or_age_band_takes_the_next_smallest_with_it(tmp_path, aspect, sizes, expected):
    values = [value for value, patients in sizes.items() for _ in range(patients)]
    write_cohort(tmp_path, visits=[{"subject_id": n, aspect: value} for n, value in enumerate(values)])
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY, queries(range(len(values))))])
    assert set(results.subsets(aspect)) == expected
    assert ("A sex or an age band needs 11" in details.withheld(results)) == (len(expected) < len(sizes))


def test_a_sex_that_is_shown_with_the_unknown_is_the_total_less_the_other_sex(tmp_path):
    people = [("F", 2)] * 20 + [("M", 4)] * 12 + [(None, 1)] * 2
    write_cohort(tmp_path, visits=[{"subject_id": n, "sex": sex} for n, (sex, _) in enumerate(people)])
    ranks = [{"subject_id": n, "rank": rank} for n, (_, rank) in enumerate(people)]
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY, ranks)])
    rest = results.subsets("sex")["M or unknown"]["recurrence"]
    assert (rest["patients"], rest["mrr"]) == (14, pytest.approx((12 / 4 + 2) / 14))
    assert np.isnan(rest["mrr_new"])
    assert "Male or not given" in str(details.by_subset(results, "sex"))


def test_the_new_answers_of_a_few_patients_have_no_score_anywhere(tmp_path):
    write_cohort(tmp_path)
    ranks = [*queries(range(40), repeated=True), *queries(range(2), rank_new=7)]
    runs = [save_run(tmp_path, KEY._replace(model=model), ranks) for model in ("recurrence", "pathsum")]
    write_evaluation(STUDY, tmp_path, tmp_path, runs=runs)
    summary = write_evaluation_report(STUDY, tmp_path, tmp_path, runs=runs, left_out=[])
    assert list(read(tmp_path, METRICS)["mrr_new"].dropna().unique()) == pytest.approx([1 / 7])
    files = [file.read_text("utf-8") for file in (tmp_path / "reports").rglob("*.[cht]*")]
    assert not re.search(r"14\.2[89]", re.sub("(?s)<svg.*?</svg>", "", "".join([*summary.values(), *files])))
    assert not list((tmp_path / "reports").rglob("*new*"))
    assert any("kind of answer are withheld" in text and "older cgtkg" not in text for text in files)


def test_a_patient_counts_once_however_many_splits_test_them(tmp_path):
    folders = ["4", "4-split-1", "4-split-2"]
    for folder in folders:
        write_cohort(tmp_path, folder)
    ranks = [*queries(range(20)), *queries(range(2), relation_id=1)]
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY._replace(cohort=name), ranks) for name in folders])
    assert (results.patients, results.splits, results.subsets("relation")) == (20, 3, {})


@pytest.mark.parametrize(("others", "has_sd"), [(range(1, 21), False), (range(10, 30), True)])
def test_two_splits_that_differ_by_a_few_patients_show_no_sd(tmp_path, others, has_sd):
    """The mean and the SD of two scores give both."""
    asked = {"4": queries(range(20)), "4-split-1": queries(others, rank=3)}
    for folder in asked:
        write_cohort(tmp_path, folder)
    (results,) = shown(
        tmp_path, [save_run(tmp_path, KEY._replace(cohort=f), rows) for f, rows in asked.items()]
    )
    assert {not np.isnan(row[key]) for row in results.rows(COMPARISON) for key in ("sd", "ci_low")} == {
        has_sd
    }


def test_a_model_that_lacks_a_split_has_no_score_on_a_subset(tmp_path):
    asked = {"4": [*queries(range(20)), *queries([0], relation_id=1)]}
    asked["4-split-1"] = [*queries(range(20, 40)), *queries(range(20, 40), relation_id=1)]
    for folder in asked:
        write_cohort(tmp_path, folder)
    runs = [save_run(tmp_path, KEY._replace(cohort=folder), rows) for folder, rows in asked.items()]
    (results,) = shown(tmp_path, [*runs, save_run(tmp_path, KEY._replace(model="re-gcn"), asked["4"])])
    assert list(results.subsets("relation")["medication"]) == ["recurrence"]


def test_a_code_is_named_only_as_any_name_is(tmp_path):
    names = {"flu": 11, "rare": 10, "seen 2021-03-14": 30, None: 30}
    write_cohort(tmp_path, codes=names)
    codes = [
        {"object_id": n, "patients": size, "auroc": 0.7, "auprc": 0.2}
        for n, size in enumerate(names.values())
    ]
    (results,) = shown(tmp_path, [save_run(tmp_path, KEY, queries(range(60)), codes=codes)])
    assert [row["entity"] for row in results.rows(BY_CODE)] == ["flu"]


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


def test_a_today_that_asks_fewer_relations_has_its_subsets_judged_on_its_own_patients(tmp_path):
    write_cohort(tmp_path, targets=TARGETS, today={"targets": TARGETS[:2], "known_today": ["stray"]})
    asked = [*queries(range(20)), *queries(range(20), relation_id=1, repeated=True)]
    asked += queries(range(2), object_id=1, relation_id=1, visit_index=9)
    others = queries(range(30), relation_id=2, visit_index=9) + queries(range(30), relation_id=2)
    runs = [save_run(tmp_path, KEY, asked + others), save_run(tmp_path, KEY._replace(setting="today"), asked)]
    _, today = shown(tmp_path, runs)
    stored = read(tmp_path, BREAKDOWN).query("setting == 'today' and aspect == 'history'")
    assert sorted(stored["patients"]) == [2, 20]
    assert today.subsets("history") == {}
