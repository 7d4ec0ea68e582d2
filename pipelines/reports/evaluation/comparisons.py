"""The tables that set models against each other."""

from collections import Counter
from collections.abc import Sequence

from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import COMPARISON, LIST_METRICS, RANK_METRICS
from ...formats import count, listing
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, metric_title, p_value, score, with_interval, with_sd
from .findings import verdict
from .standing import CohortResults

Columns = dict[str, Sequence[Content]]


def _mean(standing: CohortResults, model: str, metric: str) -> Cell:
    (row,) = standing.rows(COMPARISON, model=model, metric=metric)
    return with_sd(score(row["mean"]), score(row["sd"]))


def _metrics(standing: CohortResults, models: list[str], metrics: Sequence[str]) -> Columns:
    columns: Columns = {"Model": models, "Seeds": [len(standing.seeds(model)) for model in models]}
    for metric in metrics:
        columns[metric_title(metric)] = highest_in_bold([_mean(standing, model, metric) for model in models])
    return columns


def _seeds_note(standing: CohortResults, models: list[str]) -> str:
    """How the seeds are summed up, and what their runs have to say for themselves."""
    several = any(len(standing.seeds(model)) > 1 for model in models)
    notes = [
        "Mean (SD) over seeds." if several else "One seed each, so the noise of training is not measured."
    ]
    for model in models:
        remarks = Counter(str(card.remark) for card in standing.cards(model) if card.remark)
        notes += [f"{model}, in {count(runs, 'run')}: {remark}." for remark, runs in remarks.items()]
    return " ".join(notes)


def _against(standing: CohortResults, models: list[str], reference: str) -> Columns:
    contrasts = [standing.contrast(model, reference) for model in models]
    if not any(contrasts):
        return {}
    return {
        f"MRR less {reference}": [with_interval(row, "difference") if row else None for row in contrasts],
        "Verdict": [verdict(standing, row) if row else None for row in contrasts],
    }


def _paired_note(standing: CohortResults) -> str:
    return f"Differences have a 95% interval from a paired bootstrap over {standing.unit}s."


def overview(standings: list[CohortResults]) -> ReportTable:
    """Of cohorts in one setting."""
    models = list(dict.fromkeys(model for standing in standings for model in standing.models))
    columns: Columns = {"Model": models}
    for standing in standings:
        cells = [standing.overall.get(model) for model in models]
        scores = [with_interval(row, "mrr") if row else Cell.of(None) for row in cells]
        columns[standing.cohort.title] = highest_in_bold(scores)
    sizes = listing([count(standing.patients) for standing in standings])
    return ReportTable.of_columns(
        f"{standings[0].setting}-overview",
        f"Test MRR × 100 by cohort, {standings[0].scope}.",
        columns,
        f"95% intervals from a bootstrap over the {sizes} test patients. Compare within a column only.",
    )


def scores(standing: CohortResults) -> ReportTable:
    models = standing.models
    against = _against(standing, models, YARDSTICK)
    return ReportTable.of_columns(
        standing.name("scores"),
        standing.caption("Test scores × 100"),
        _metrics(standing, models, RANK_METRICS) | against,
        f"{_seeds_note(standing, models)} {_paired_note(standing) if against else ''}".strip(),
    )


def top_lists(standing: CohortResults) -> ReportTable:
    models = [name for model in standing.models for name in (model, *standing.ablations(model))]
    return ReportTable.of_columns(
        standing.name("top-lists"),
        standing.caption("Precision and accuracy × 100 of the top k, on test"),
        _metrics(standing, models, LIST_METRICS),
        "Precision: a list's hits over the lesser of k and its true answers, averaged. "
        f"Accuracy: all hits over all true answers. {_seeds_note(standing, models)}",
    )


def uncertainty(standing: CohortResults) -> ReportTable:
    models = standing.models
    columns: Columns = {
        "Model": models,
        "Validation": highest_in_bold([score(standing.overall[model]["valid_mrr"]) for model in models]),
        f"Test, 95% over {standing.unit}s": [with_interval(standing.overall[name], "mrr") for name in models],
    }
    over_seeds = [standing.rows(COMPARISON, model=model, metric="mrr")[0] for model in models]
    if any(row["seeds"] > 1 for row in over_seeds):
        columns["Test, 95% over seeds"] = [with_interval(row, "mean") for row in over_seeds]
    return ReportTable.of_columns(
        standing.name("uncertainty"), standing.caption("MRR × 100 with its intervals"), columns
    )


def variants(standing: CohortResults, topic: str, model: str, cut: list[str]) -> ReportTable:
    models = [model, *cut]
    return ReportTable.of_columns(
        standing.name(f"{topic}-{model}"),
        standing.caption(f"Test scores × 100 of {model} and its {topic}"),
        _metrics(standing, models, RANK_METRICS),
        _seeds_note(standing, models),
    )


def tests(standing: CohortResults, topic: str, reference: str, models: list[str]) -> ReportTable | None:
    """Each of `models` against `reference`."""
    contrasts = [row for model in models if (row := standing.contrast(model, reference))]
    if not contrasts:
        return None
    models = [row["model"] for row in contrasts]
    columns: Columns = {"Model": models, **_against(standing, models, reference)}
    note = _paired_note(standing)
    if any(row["shared_seeds"] > 1 for row in contrasts):
        columns["Seeds ahead"] = [f"{row['seeds_ahead']} of {row['shared_seeds']}" for row in contrasts]
        columns["Pooled paired t test, P"] = [p_value(row["pooled_t_p"]) for row in contrasts]
        note += " The pooled t test is the RL4TKGR paper's. It overstates certainty, and decides no verdict."
    caption = standing.caption(f"The {topic} against {reference}, on test")
    return ReportTable.of_columns(standing.name(f"{topic}-against-{reference}"), caption, columns, note)
