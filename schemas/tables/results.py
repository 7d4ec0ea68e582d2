"""The evaluation's tables. Scores are on test unless named otherwise, as fractions from 0 to 1."""

import pyarrow as pa

from .table import Column, Table

EVERY_TARGET = "all"
HITS_AT = (1, 3, 10)
LIST_LENGTHS = (10, 20, 30)
RANK_METRICS = ("mrr", *(f"hits_{k}" for k in HITS_AT))
BEST_PATH_METRICS = tuple(f"{metric}_best_path" for metric in RANK_METRICS)
LIST_METRICS = tuple(f"{kind}_{k}" for kind in ("precision", "accuracy") for k in LIST_LENGTHS)
AREA_METRICS = ("auroc_macro", "auroc_micro", "auprc_macro", "auprc_micro")
SET_METRICS = ("f1", "jaccard")
COMPARED_METRICS = (*RANK_METRICS, "mrr_new", *LIST_METRICS, *AREA_METRICS, *SET_METRICS, *BEST_PATH_METRICS)
NEW = "_new"
"""Ends the name of a column that is about new answers, ranked as for `mrr_new`."""


def _number(name: str, description: str) -> Column:
    return Column(name, pa.float64(), description)


def _also_of_new_answers(*columns: Column) -> tuple[Column, ...]:
    twins = (Column(name + NEW, kind, f"As {name}, of the new answers") for name, kind, _ in columns)
    return (*columns, *twins)


_MODEL = (
    Column("cohort", pa.string(), "4, all and so on"),
    Column("model", pa.string(), "The model's name"),
    Column("setting", pa.string(), "forecast or today"),
)
_SPLIT_SEED = Column("split_seed", pa.int64(), "Null on a benchmark, and where a row pools several splits")
_SEED = Column("seed", pa.int64(), "The training seed")
_RELATION = Column("relation", pa.string(), "A target's name, or all for the targets together")
_PATIENTS = Column("patients", pa.int64(), "Distinct patients; on a benchmark, subjects")
_QUERIES = Column("queries", pa.int64(), "Test facts that were asked; of several splits, the mean")
_PREDICTIONS = Column("predictions", pa.int64(), "Candidates in the top ten of a patient, relation and visit")
_BOOTSTRAP = (
    _number("ci_low", "95% interval from a bootstrap over patients and seeds; null for one patient"),
    _number("ci_high", "The interval's upper end"),
)

METRICS = Table(
    "evaluation/metrics.parquet",
    (
        *_MODEL,
        _SEED,
        _RELATION,
        _QUERIES,
        _number("mrr", "Mean reciprocal rank"),
        *(_number(f"hits_{k}", f"Share of queries with a rank of at most {k}") for k in HITS_AT),
        *(
            _number(f"precision_{k}", f"Per list, hits in the top {k} over min({k}, true answers), averaged")
            for k in LIST_LENGTHS
        ),
        *(_number(f"accuracy_{k}", f"All hits in the top {k} over all true answers") for k in LIST_LENGTHS),
        Column("new_queries", pa.int64(), "Those whose answer the patient never had under that relation"),
        _number("mrr_new", "Their MRR, with all that the patient did have removed from the candidates"),
        Column("codes", pa.int64(), "Codes with enough test patients for an AUROC"),
        _number("auroc_macro", "The mean of those codes' areas under the ROC curve"),
        _number(
            "auroc_micro", "Of those codes together; for all, the targets' mean, weighted by their lists"
        ),
        _number("auprc_macro", "As auroc_macro, of the average precision"),
        _number("auprc_micro", "As auroc_micro, of the average precision"),
        _number("f1", "Mean over the lists, at thresholds that were chosen on validation"),
        _number("jaccard", "Hits over the predicted and the true together; mean over the lists"),
        *(_number(name, "Ranked by the likeliest single path; walkers only") for name in BEST_PATH_METRICS),
        _SPLIT_SEED,
    ),
)
"""A row per run and relation. In formats 1 to 3 it ends at accuracy_30."""
COMPARISON = Table(
    "evaluation/comparison.parquet",
    (
        *_MODEL,
        Column("metric", pa.string(), "A column of metrics.parquet, for relation all"),
        _number("mean", "Over the runs: every seed of every split"),
        _number("sd", "Sample standard deviation over the runs; null for one"),
        _number("ci_low", "95% t interval over seeds, or over several splits' means; null for one run"),
        _number("ci_high", "The interval's upper end"),
        Column("seeds", pa.int64(), "Distinct seeds that were trained"),
        Column("splits", pa.int64(), "Split seeds that are pooled"),
        _SPLIT_SEED,
    ),
)
"""A row per model and metric that all its runs have."""
BREAKDOWN = Table(
    "evaluation/breakdown.parquet",
    (
        *_MODEL,
        Column("aspect", pa.string(), "all, relation, answer, history, sex, sex_or_unknown or age"),
        Column("subset", pa.string(), "all; a relation; repeated or new; a range; F or M; or unknown"),
        *_also_of_new_answers(
            _PATIENTS,
            _QUERIES,
            _number("mrr", "Mean over the runs. That of the subset new is mrr_new"),
            *_BOOTSTRAP,
            _number("mrr_without_history", "With beta forced to 0; null without a beta"),
            _number("valid_mrr", "On validation; null for outside scores that cover only test"),
        ),
        _number("same_without_history", "Share of the queries whose rank stays if beta is forced to 0"),
        _SPLIT_SEED,
    ),
)
"""A row per model and subset of the queries."""
CONTRASTS = Table(
    "evaluation/contrasts.parquet",
    (
        *_MODEL,
        Column("reference", pa.string(), "The model that it is compared with, on the splits that both have"),
        *_also_of_new_answers(
            _PATIENTS,
            _number("difference", "The model's MRR less the reference's, each a mean over its runs"),
            *_BOOTSTRAP,
            _number("p", "Two-sided, from the same bootstrap"),
            _number("p_holm", "p, corrected by Holm among the models that have this reference"),
        ),
        Column("shared_seeds", pa.int64(), "Seeds that both were trained with, counted in every split"),
        Column("seeds_ahead", pa.int64(), "Those of them in which the model has the higher MRR"),
        _number("pooled_t_p", "P of the RL4TKGR paper's pooled paired t test; null under two shared seeds"),
        Column("same_ranks", pa.bool_(), "In every shared seed, the two give each test query the same rank"),
        _SPLIT_SEED,
    ),
)
"""A row per ordered pair of models."""
BY_CODE = Table(
    "evaluation/codes.parquet",
    (
        *_MODEL,
        Column("relation", pa.string(), "A target's name"),
        Column("entity", pa.string(), "The code's name"),
        Column("patients", pa.int64(), "Test patients who have it; of several splits, the fewest"),
        Column("splits", pa.int64(), "Splits in which it has enough test patients"),
        _number("auroc", "Area under the ROC curve; mean over those splits' runs"),
        _number("auprc", "Average precision; mean over the same runs"),
        _SPLIT_SEED,
    ),
)
"""A row per model and code with enough test patients."""
CALIBRATION = Table(
    "evaluation/calibration.parquet",
    (
        *_MODEL,
        _SEED,
        _PREDICTIONS,
        _number("ece", "Expected calibration error over ten bins of equal width"),
        _number("brier", "Mean squared error of the probabilities"),
        _number("constant_brier", "The Brier score of giving each candidate their overall share of hits"),
        _number("slope", "Of a logistic regression of the outcome on the probability's logit; ideally 1"),
        _SPLIT_SEED,
    ),
)
"""A row per calibrated run."""
RELIABILITY = Table(
    "evaluation/reliability.parquet",
    (
        *_MODEL,
        Column("bin", pa.int32(), "From 0 to 9: the first decimal of the probability"),
        _number("predictions", "Candidates in the bin, per run"),
        _number("probability", "Their mean probability"),
        _number("recorded", "The share of them that was recorded"),
        _PATIENTS,
        _SPLIT_SEED,
    ),
)
"""A row per calibrated model and bin, with its runs pooled."""
BETA_BY_VISIT = Table(
    "evaluation/betas.parquet",
    (
        *_MODEL,
        _RELATION,
        Column("visit_index", pa.int32(), "The visit that was asked about"),
        _PATIENTS,
        _number("mean", "Beta over the patients of all three splits, and over seeds"),
        _number("sd", "The sample standard deviation of beta"),
        _SPLIT_SEED,
    ),
)
"""A row per model with a beta, relation and visit number."""

EVALUATION = (METRICS, COMPARISON, BREAKDOWN, CONTRASTS, BY_CODE, CALIBRATION, RELIABILITY, BETA_BY_VISIT)
