"""The tables that look inside a score: subsets of the queries, calibration, beta and cost."""

import math
from statistics import fmean

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, gettext_noop, ngettext, pgettext
from ....schemas.tables.results import BETA_BY_VISIT, BREAKDOWN, CALIBRATION, EVERY_TARGET
from ...disclosure import FEWEST_PATIENTS_TO_NAME, FEWEST_PATIENTS_TO_SCORE
from ...formats import duration, listing
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, score, with_interval, with_sd
from .cohort_results import CohortResults
from .withheld import Row

_ASPECTS = {
    "relation": gettext_noop("Relation"),
    "answer": gettext_noop("Answer"),
    "history": gettext_noop("Number of earlier visits"),
}
_MOST_SUBSETS_ACROSS = 5


def subsets(results: CohortResults, aspect: str) -> dict[str, dict[str, Row]]:
    """The breakdown's rows for one aspect, by subset and model."""
    found: dict[str, dict[str, Row]] = {}
    for row in results.rows(BREAKDOWN, aspect=aspect):
        found.setdefault(row["subset"], {})[row["model"]] = row
    return found


def _kind_of_answer(subset: str) -> str:
    kinds = {
        "all": pgettext("answers", "all"),
        "new": pgettext("answers", "new"),
        "repeated": pgettext("answers", "repeated"),
    }
    return kinds[subset]


def _size(results: CohortResults, row: Row) -> str:
    queries = ngettext("{number:,} query", "{number:,} queries", row["queries"])
    if results.is_benchmark:
        return ngettext(
            "{queries} of {number:,} subject",
            "{queries} of {number:,} subjects",
            row["patients"],
            queries=queries,
        )
    return ngettext(
        "{queries} of {number:,} patient",
        "{queries} of {number:,} patients",
        row["patients"],
        queries=queries,
    )


def withheld(results: CohortResults) -> str:
    """A sentence on the subsets that are not shown; empty if all are."""
    aspects = [
        gettext(title).lower() for aspect, title in _ASPECTS.items() if aspect in results.withheld_aspects
    ]
    if not aspects:
        return ""
    return gettext(
        "Some scores by {aspects} are withheld: those of under {fewest} {units} or of an unnamed relation, "
        "and those from which such a score could be worked out.",
        aspects=listing(aspects),
        fewest=FEWEST_PATIENTS_TO_SCORE,
        units=results.units,
    )


def by_subset(results: CohortResults, aspect: str) -> ReportTable | None:
    """The table of MRR by subset, or None if all queries are alike in this aspect."""
    found = subsets(results, aspect)
    if all(row["queries"] == results.queries for rows in found.values() for row in rows.values()):
        return None
    models, title = results.models, gettext(_ASPECTS[aspect])
    label = {"answer": _kind_of_answer, "relation": relation_label}.get(aspect, str)
    name = results.name(f"by-{aspect}")
    caption = results.caption(
        gettext(
            "Test MRR × 100 by {aspect}, with 95% intervals over {units}",
            aspect=title.lower(),
            units=results.units,
        )
    )
    scores = {
        subset: highest_in_bold([with_interval(rows[model], "mrr") for model in models])
        for subset, rows in found.items()
    }
    sizes = {subset: rows[models[0]] for subset, rows in found.items()}
    if len(found) > _MOST_SUBSETS_ACROSS:
        down = [[label(subset), sizes[subset]["queries"], *scores[subset]] for subset in found]
        return ReportTable(name, caption, [title, gettext("Queries"), *models], down, stacked=True)
    listed = pgettext("between the sizes of subsets", "; ").join(
        _size(results, row) for row in sizes.values()
    )
    note = gettext("From the left: {sizes}.", sizes=listed)
    across = list(zip(models, *scores.values(), strict=True))
    return ReportTable(name, caption, [gettext("Model"), *map(label, found)], across, note)


def calibration(results: CohortResults) -> ReportTable | None:
    rows: list[list[Content]] = [
        [
            model,
            runs[0]["predictions"],
            *(Cell.number(fmean(run[key] for run in runs), 4) for key in ("ece", "brier", "constant_brier")),
        ]
        for model in results.models
        if (runs := results.rows(CALIBRATION, model=model))
    ]
    table = ReportTable(
        results.name("calibration"),
        results.caption(gettext("Calibration of each test list's top ten")),
        [
            gettext("Model"),
            gettext("Candidates"),
            gettext("Expected calibration error"),
            gettext("Brier score"),
            gettext("Brier score of a constant"),
        ],
        rows,
        gettext(
            "Means over seeds; lower is better. Each model is scored on its own top ten, and a poor list is "
            "easy to be sure about: compare a Brier score with the constant beside it, not with "
            "another model's."
        ),
    )
    return table if rows else None


def uncalibrated(results: CohortResults) -> list[str]:
    """The distinct reasons why runs give no probabilities."""
    cards = (card for model in results.models for card in results.cards(model))
    return sorted({str(card.uncalibrated_because) for card in cards if card.uncalibrated_because})


def masked(results: CohortResults) -> ReportTable | None:
    groups = {"all": results.overall} | subsets(results, "answer")
    rows: list[list[Content]] = [
        [
            model,
            _kind_of_answer(subset),
            score(row["mrr"]),
            score(row["mrr_without_history"]),
            score(row["mrr_without_history"] - row["mrr"], signed=True),
        ]
        for model in results.models
        for subset, by_model in groups.items()
        if not math.isnan((row := by_model[model])["mrr_without_history"])
    ]
    table = ReportTable(
        results.name("history-masked"),
        results.caption(gettext("Test MRR × 100 with the history channel masked, by forcing β to 0")),
        [
            gettext("Model"),
            gettext("Answers"),
            gettext("As trained"),
            gettext("Masked"),
            pgettext("of a score", "Change"),
        ],
        rows,
    )
    return table if rows else None


def betas(results: CohortResults, model: str) -> dict[str, list[Row]]:
    """A model's mean betas for each relation, in the order of visits."""
    found: dict[str, list[Row]] = {}
    for row in results.rows(BETA_BY_VISIT, model=model):
        found.setdefault(row["relation"], []).append(row)
    return found


def relation_title(relation: str) -> str:
    return pgettext("targets", "all") if relation == EVERY_TARGET else relation_label(relation)


def beta_ends(results: CohortResults) -> ReportTable | None:
    def end(row: Row) -> list[Content]:
        return [row["visit_index"], with_sd(Cell.number(row["mean"], 3), Cell.number(row["sd"], 3))]

    rows: list[list[Content]] = [
        [model, relation_title(relation), *end(visits[0]), *end(visits[-1])]
        for model in results.models
        for relation, visits in betas(results, model).items()
    ]
    table = ReportTable(
        results.name("beta"),
        results.caption(gettext("Mean (SD) of β at the first and the last visit asked")),
        [
            gettext("Model"),
            gettext("Relation"),
            pgettext("asked", "First visit"),
            gettext("β at first"),
            pgettext("asked", "Last visit"),
            gettext("β at last"),
        ],
        rows,
        gettext(
            "Over all splits and seeds, at visits with {fewest} or more {units}.",
            fewest=FEWEST_PATIENTS_TO_NAME,
            units=results.units,
        ),
    )
    return table if rows else None


def cost(results: CohortResults) -> ReportTable | None:
    def seconds(values: list[float]) -> Cell:
        return Cell(duration(fmean(values)), fmean(values))

    models = [name for model in results.models for name in (model, *results.variants(model))]
    trained = {model: cards for model in models if (cards := results.cards(model))}
    table = ReportTable(
        results.name("cost"),
        results.caption(gettext("Cost of one run")),
        [
            gettext("Model"),
            gettext("Parameters"),
            gettext("Epochs"),
            pgettext("of a model", "Training"),
            gettext("Ranking"),
            gettext("Device"),
        ],
        [
            [
                model,
                cards[0].parameters,
                round(fmean(card.epochs for card in cards)),
                seconds([card.training_seconds for card in cards]),
                seconds([card.ranking_seconds for card in cards]),
                ", ".join(sorted({card.device for card in cards})),
            ]
            for model, cards in trained.items()
        ],
        gettext("Means over seeds, by the wall clock of the machine that ran them."),
    )
    return table if trained else None
