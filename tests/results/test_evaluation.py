import numpy as np
import pytest
from scipy import stats

from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.tables import results
from cgtkg.schemas.tables.results import RANK_METRICS
from cgtkg.schemas.tables.runs import RANKS, RunKey
from support.results import STUDY, drawn_run, read, save_run, write_cohort

KEY = RunKey("4", "recurrence", "forecast", 0)


@pytest.fixture
def output(tmp_path):
    folder = tmp_path / "trial [2024]"
    write_cohort(folder)
    return folder


def evaluate(output, runs, table):
    write_evaluation(STUDY, output, output, runs=runs)
    return read(output, table)


def test_metrics_worked_out_by_hand(output):
    ranks = [
        {"rank": 1},
        {"rank": 1.5},
        {"rank": 10, "subject_id": 1},
        {"rank": 40, "relation_id": 1},
        {"rank": 1, "split": "valid", "subject_id": 2},
    ]
    top = [
        {"rank": 1, "is_true": True},
        {"rank": 11, "is_true": True},
        {"rank": 10, "is_true": True, "subject_id": 1},
        {"rank": 1, "is_true": False, "relation_id": 1},
        {"rank": 1, "is_true": False, "relation_id": 1, "subject_id": 1},
        {"rank": 1, "is_true": True, "split": "valid", "subject_id": 2},
    ]
    metrics = evaluate(output, [save_run(output, KEY, ranks, top)], results.METRICS).set_index("relation")
    assert metrics["queries"].to_dict() == {"all": 4, "diagnosis": 3, "medication": 1}
    expected = {
        "mrr": (1 + 1 / 1.5 + 1 / 10 + 1 / 40) / 4,
        "hits_1": 1 / 4,
        "hits_3": 2 / 4,
        "hits_10": 3 / 4,
        "precision_10": (1 / 2 + 1 + 0) / 3,
        "precision_20": (1 + 1 + 0) / 3,
        "accuracy_10": 2 / 4,
        "accuracy_30": 3 / 4,
    }
    assert metrics.loc["all", list(expected)].to_dict() == pytest.approx(expected)
    assert metrics.loc["diagnosis", "precision_10"] == 3 / 4


def test_a_full_list_of_hits_is_precise_however_many_answers_there_are(output):
    top = [{"rank": rank, "is_true": True} for rank in range(1, 16)]
    together = evaluate(output, [save_run(output, KEY, [{"rank": 1}] * 15, top)], results.METRICS).iloc[0]
    assert (together["precision_10"], together["accuracy_10"]) == pytest.approx((1, 10 / 15))


def test_calibration_worked_out_by_hand(output):
    said = [(1, 1.0, True), (2, 0.9, False), (3, 0.1, False), (4, 0.1, True), (11, 0.05, True)]
    top = [{"rank": rank, "probability": chance, "is_true": true} for rank, chance, true in said]
    (run,) = evaluate(output, [save_run(output, KEY, [{"rank": 1}], top)], results.CALIBRATION).itertuples()
    assert run.predictions == 4
    assert run.ece == pytest.approx((abs(0.95 - 0.5) + abs(0.1 - 0.5)) / 2)
    assert run.brier == pytest.approx((0 + 0.81 + 0.01 + 0.81) / 4)
    assert run.constant_brier == 0.25
    bins = read(output, results.RELIABILITY)[["bin", "predictions", "probability", "recorded"]]
    assert bins.to_numpy() == pytest.approx(np.array([[1, 2, 0.1, 0.5], [9, 2, 0.95, 0.5]]))


def test_subsets_of_the_queries(output):
    ranks = [
        {"rank": 1, "rank_without_history": 4, "visit_index": 2, "repeated": True},
        {"rank": 2, "rank_without_history": 2, "visit_index": 4},
        {"rank": 4, "rank_without_history": 2, "visit_index": 5, "subject_id": 1},
        {"rank": 5, "rank_without_history": 5, "visit_index": 10, "relation_id": 1},
    ]
    rows = evaluate(output, [save_run(output, KEY, ranks)], results.BREAKDOWN).set_index(["aspect", "subset"])
    assert rows.loc["history", "mrr"].to_dict() == {"1": 1, "3–4": 0.375, "9+": 0.2}
    assert rows.loc["answer", "queries"].to_dict() == {"new": 3, "repeated": 1}
    assert rows.loc["relation", "patients"].to_dict() == {"diagnosis": 2, "medication": 1}
    assert rows.loc[("answer", "repeated"), "mrr_without_history"] == 0.25


def test_beta_by_visit(output):
    betas = [{"beta": 0.2}, {"beta": 0.6, "subject_id": 1}, {"beta": 1, "visit_index": 2, "split": "train"}]
    rows = evaluate(output, [save_run(output, KEY, [{"rank": 1}], betas=betas)], results.BETA_BY_VISIT)
    last = rows.set_index(["relation", "visit_index"]).loc["diagnosis", 4]
    assert list(last[["patients", "mean", "sd"]]) == pytest.approx([2, 0.4, stats.tstd([0.2, 0.6])])
    assert set(rows["visit_index"]) == {2, 4}


def test_statistics_over_seeds_are_scipys_and_pair_the_shared_seeds(output):
    runs = [drawn_run(output, "rl4tkgr", seed=seed, test=0.4) for seed in range(5)]
    runs += [drawn_run(output, "recurrence", seed=seed) for seed in (1, 3, 4)]
    metrics = evaluate(output, runs, results.METRICS).query("relation == 'all'").set_index(["model", "seed"])
    own, other = (metrics.loc[model, list(RANK_METRICS)] for model in ("rl4tkgr", "recurrence"))

    compared = read(output, results.COMPARISON).set_index(["model", "metric"]).loc["rl4tkgr", "mrr"]
    assert (compared["mean"], compared["sd"]) == pytest.approx((own["mrr"].mean(), stats.tstd(own["mrr"])))
    theirs = stats.ttest_1samp(own["mrr"], 0).confidence_interval()
    assert (compared["ci_low"], compared["ci_high"]) == pytest.approx(theirs)

    contrast = read(output, results.CONTRASTS).set_index("model").loc["rl4tkgr"]
    paired = stats.ttest_rel(own.loc[other.index].to_numpy().ravel(), other.to_numpy().ravel())
    assert contrast["pooled_t_p"] == pytest.approx(paired.pvalue)
    assert contrast["difference"] == pytest.approx(own["mrr"].mean() - other["mrr"].mean())
    assert (contrast["shared_seeds"], contrast["seeds_ahead"]) == (3, 3)
    assert 0 < contrast["ci_low"] < contrast["difference"] < contrast["ci_high"]


def test_the_bootstrap_is_paired(output):
    """A small lead on every patient is beyond noise, however much the patients differ."""
    behind = drawn_run(output, "recurrence")
    ranks = RANKS.read(output / behind.path).to_pylist()
    nudged = [row | {"rank": row["rank"] - 0.01 * (row["rank"] > 1)} for row in ranks]
    runs = [behind, save_run(output, behind._replace(model="pathsum"), nudged)]
    assert evaluate(output, runs, results.CONTRASTS).set_index("model").loc["pathsum", "ci_low"] > 0
    overall = read(output, results.BREAKDOWN).query("aspect == 'all'")
    assert overall["ci_low"].max() < overall["mrr"].min()


def test_models_are_compared_only_within_a_cohort_and_setting(output):
    write_cohort(output, "8")
    runs = [drawn_run(output, "recurrence"), drawn_run(output, "pathsum", setting="today")]
    runs.append(drawn_run(output, "popularity", cohort="8"))
    assert evaluate(output, runs, results.CONTRASTS).empty
    assert len(read(output, results.METRICS).query("relation == 'all'")) == 3


def test_a_relation_named_all_is_not_the_targets_together(output):
    write_cohort(output, targets=("all", "other"))
    metrics = evaluate(output, [drawn_run(output, "recurrence")], results.METRICS)
    assert list(metrics["relation"]) == ["all", "all (relation)", "other"]


def test_without_runs_every_table_is_empty(tmp_path):
    write_evaluation(STUDY, tmp_path, tmp_path, runs=[])
    assert [table.read(tmp_path) for table in results.EVALUATION] == [
        table.schema.empty_table() for table in results.EVALUATION
    ]


def test_the_same_runs_give_the_same_bytes_in_any_order(output):
    runs = [drawn_run(output, model, seed=seed) for model in ("pathsum", "recurrence") for seed in (0, 1)]
    written = []
    for order in (runs, runs[::-1]):
        write_evaluation(STUDY, output, output, runs=order)
        written.append([(output / table.path).read_bytes() for table in results.EVALUATION])
    assert written[0] == written[1]
