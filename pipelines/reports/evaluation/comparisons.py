"""The tables that set models against each other."""

import math
from collections import Counter
from collections.abc import Sequence

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, gettext_noop, ngettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import BEST_PATH_METRICS, COMPARISON, LIST_METRICS, NEW, RANK_METRICS
from ...formats import count, listing
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, metric_title, p_value, score, with_interval, with_sd
from .cohort_results import CohortResults
from .verdicts import NOT_TESTABLE, verdict, why_not_testable

Columns = dict[str, Sequence[Content]]
_COMPARED = {
    "models": gettext_noop("models"),
    "ablations": gettext_noop("ablations"),
    "alphas": gettext_noop("alphas"),
}


def _mean(results: CohortResults, model: str, metric: str) -> Cell:
    rows = results.rows(COMPARISON, model=model, metric=metric)
    return with_sd(score(rows[0]["mean"]), score(rows[0]["sd"])) if rows else Cell.of(None)


def _runs(results: CohortResults, models: list[str]) -> Columns:
    columns: Columns = {gettext("Model"): models}
    if any(results.splits_of(model) < results.splits for model in models):
        columns[pgettext("their number", "Splits")] = [results.splits_of(model) for model in models]
    return columns | {gettext("Seeds"): [len(results.seeds(model)) for model in models]}


def _metrics(results: CohortResults, models: list[str], metrics: Sequence[str]) -> Columns:
    return {
        metric_title(metric): highest_in_bold([_mean(results, model, metric) for model in models])
        for metric in metrics
    }


def _by_relation(results: CohortResults, models: list[str], of: str = "") -> Columns:
    return {
        gettext("MRR, {relation}", relation=relation_label(name)): highest_in_bold(
            [score(rows[model]["mrr" + of] if model in rows else math.nan) for model in models]
        )
        for name, rows in results.relations.items()
        if not all(math.isnan(row["mrr" + of]) for row in rows.values())
    }


def one_seed_note(results: CohortResults, models: list[str]) -> str:
    if any(len(results.seeds(model)) > 1 for model in models):
        return ""
    return gettext("One seed each, so the noise of training is not measured.")


def _seeds_note(results: CohortResults, models: list[str]) -> str:
    """How the runs are summed up, and what they have to say for themselves."""
    notes = [gettext("Mean (SD) over the runs of all splits and seeds.")] if results.splits > 1 else []
    if one_seed := one_seed_note(results, models):
        notes.append(one_seed)
    elif not notes:
        notes.append(gettext("Mean (SD) over seeds."))
    for model in models:
        remarks = Counter(str(remark) for card in results.cards(model) for remark in card.remarks)
        notes += [
            ngettext(
                "{model}, in {number:,} run: {remark}.",
                "{model}, in {number:,} runs: {remark}.",
                runs,
                model=model,
                remark=remark,
            )
            for remark, runs in remarks.items()
        ]
    return paragraph(*notes)


def _against(results: CohortResults, models: list[str], reference: str, of: str = "") -> Columns:
    found = (results.contrast(model, reference) for model in models)
    contrasts = [row if row and not math.isnan(row["difference" + of]) else None for row in found]
    if not any(contrasts):
        return {}
    return {
        gettext("MRR less {reference}", reference=reference): [
            with_interval(row, "difference", of) for row in contrasts
        ],
        gettext("Corrected P"): [p_value(row["p_holm" + of]) if row else None for row in contrasts],
        pgettext("on a difference", "Verdict"): [
            verdict(results, row, of).cell if row else None for row in contrasts
        ],
    }


def paired_note(results: CohortResults, reference: str) -> str:
    return gettext(
        "Differences have a 95% interval from a paired bootstrap over {units} and seeds. P is corrected by "
        "Holm's method for all the models that are compared with {reference} here. The intervals are not, so "
        "one can exclude 0 and still be within noise.",
        units=results.units,
        reference=reference,
    )


def _older_runs_note(results: CohortResults, models: list[str]) -> str:
    """Which models' folders do not hold the ranks of new answers."""
    if not (older := [model for model in models if model in results.older]):
        return ""
    return gettext(
        "{models}: no score on new answers, which an older cgtkg did not keep. Train again to get it.",
        models=listing(older),
    )


def overview(cohorts: list[CohortResults]) -> ReportTable:
    """The table of each model's MRR in each cohort of one setting."""
    models = list(dict.fromkeys(model for results in cohorts for model in results.models))
    columns: Columns = {gettext("Model"): models}
    for results in cohorts:
        scores = [with_interval(results.overall.get(model), "mrr") for model in models]
        columns[results.cohort.title] = highest_in_bold(scores)
    sizes = listing([count(results.patients) for results in cohorts])
    return ReportTable.of_columns(
        f"{cohorts[0].setting}-overview",
        gettext("Test MRR × 100 by cohort, {scope}.", scope=cohorts[0].scope),
        columns,
        paragraph(
            gettext(
                "95% intervals from a bootstrap over seeds and the {sizes} test patients. Compare within a "
                "column only.",
                sizes=sizes,
            ),
            gettext("The targets are pooled here; each cohort's section has those that may be shown apart.")
            if len(cohorts[0].cohort.targets) > 1
            else "",
        ),
    )


def scores(results: CohortResults) -> ReportTable:
    models = results.models
    against = _against(results, models, YARDSTICK)
    against.pop(gettext("Corrected P"), None)  # For width. The table of intervals has it.
    mrr, *hits = RANK_METRICS
    return ReportTable.of_columns(
        results.name("scores"),
        results.caption(gettext("Test scores × 100")),
        _runs(results, models)
        | _metrics(results, models, [mrr])
        | _by_relation(results, models)
        | _metrics(results, models, ["mrr_new", *hits])
        | against,
        paragraph(
            _seeds_note(results, models),
            _older_runs_note(results, models),
            paired_note(results, YARDSTICK) if against else "",
        ),
        stacked=True,
    )


def new_answers(results: CohortResults) -> ReportTable | None:
    models = results.models
    scored = [row for row in results.overall.values() if not math.isnan(row["mrr_new"])]
    if not scored:
        return None
    mrr = highest_in_bold([with_interval(results.overall[model], "mrr", NEW) for model in models])
    against = _against(results, models, YARDSTICK, NEW)
    return ReportTable.of_columns(
        results.name("new-answers"),
        results.caption(gettext("Test MRR × 100 on new answers, with 95% intervals")),
        {gettext("Model"): models, "MRR": mrr, **_by_relation(results, models, NEW), **against},
        paragraph(
            gettext(
                "{size}. All that was recorded at earlier visits is removed from the candidates.",
                size=results.size_of(scored[0], NEW),
            ),
            paired_note(results, YARDSTICK) if against else "",
        ),
        stacked=True,
    )


def decoders(results: CohortResults) -> ReportTable | None:
    ways = {gettext("paths summed"): RANK_METRICS, gettext("best path"): BEST_PATH_METRICS}
    rows: list[list[Content]] = [
        [model, way, *(_mean(results, model, metric) for metric in metrics)]
        for model in results.models
        if results.rows(COMPARISON, model=model, metric="mrr_best_path")
        for way, metrics in ways.items()
    ]
    table = ReportTable(
        results.name("decoders"),
        results.caption(gettext("Test scores × 100 of the same walks, ranked in two ways")),
        [gettext("Model"), gettext("Decoder"), *map(metric_title, RANK_METRICS)],
        rows,
        gettext(
            "The other tables sum the paths that end in a candidate. TITer's published scores take the best."
        ),
    )
    return table if rows else None


def top_lists(results: CohortResults) -> ReportTable:
    models = [name for model in results.models for name in (model, *results.ablations(model))]
    return ReportTable.of_columns(
        results.name("top-lists"),
        results.caption(gettext("Precision and accuracy × 100 of the top k, on test")),
        _runs(results, models) | _metrics(results, models, LIST_METRICS),
        paragraph(
            gettext(
                "Precision: a list's hits over the lesser of k and its true answers, averaged. It is not "
                "the share of the list that is right, which can be far lower."
            ),
            gettext("Accuracy: all hits over all true answers."),
            _seeds_note(results, models),
        ),
    )


def uncertainty(results: CohortResults) -> ReportTable:
    models = results.models
    columns: Columns = {
        gettext("Model"): models,
        gettext("Validation"): highest_in_bold(
            [score(results.overall[model]["valid_mrr"]) for model in models]
        ),
        gettext("Test, 95% over {units} and seeds", units=results.units): [
            with_interval(results.overall[name], "mrr") for name in models
        ],
    }
    over_runs = [results.rows(COMPARISON, model=model, metric="mrr")[0] for model in models]
    if any(not math.isnan(row["ci_low"]) for row in over_runs):
        title = gettext("Test, 95% over splits") if results.splits > 1 else gettext("Test, 95% over seeds")
        columns[title] = [with_interval(row, "mean") for row in over_runs]
    against = _against(results, models, YARDSTICK)
    return ReportTable.of_columns(
        results.name("uncertainty"),
        results.caption(gettext("MRR × 100 with its intervals")),
        columns | against,
        paired_note(results, YARDSTICK) if against else "",
        stacked=bool(against),
    )


def variants(results: CohortResults, topic: str, model: str, cut: list[str]) -> ReportTable:
    models = [model, *cut]
    caption = gettext(
        "Test scores × 100 of {model} and its {variants}", model=model, variants=gettext(_COMPARED[topic])
    )
    return ReportTable.of_columns(
        results.name(f"{topic}-{model}"),
        results.caption(caption),
        _runs(results, models) | _metrics(results, models, (*RANK_METRICS, "mrr_new")),
        _seeds_note(results, models),
    )


def tests(results: CohortResults, topic: str, reference: str, models: list[str]) -> ReportTable | None:
    """The table of each of `models` against `reference`."""
    contrasts = [row for model in models if (row := results.contrast(model, reference))]
    if not contrasts:
        return None
    models = [row["model"] for row in contrasts]
    columns: Columns = {gettext("Model"): models, **_against(results, models, reference)}
    reasons = (why_not_testable(results, row) for row in contrasts if verdict(results, row) is NOT_TESTABLE)
    note = paragraph(*dict.fromkeys(reasons), paired_note(results, reference))
    if any(row["shared_seeds"] > 1 for row in contrasts):
        columns[gettext("Runs ahead") if results.splits > 1 else gettext("Seeds ahead")] = [
            gettext("{seeds_ahead} of {shared_seeds}").format_map(row) for row in contrasts
        ]
        columns[gettext("Pooled paired t test, P")] = [p_value(row["pooled_t_p"]) for row in contrasts]
        note = paragraph(
            note,
            gettext(
                "The pooled t test is the RL4TKGR paper's. It overstates certainty, and decides no verdict."
            ),
        )
    caption = results.caption(
        gettext(
            "The {compared} against {reference}, on test",
            compared=gettext(_COMPARED[topic]),
            reference=reference,
        )
    )
    return ReportTable.of_columns(results.name(f"{topic}-against-{reference}"), caption, columns, note)
