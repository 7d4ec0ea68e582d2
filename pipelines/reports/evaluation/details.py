"""The tables that look inside a score: subsets of the queries, calibration, beta and cost."""

import math
from statistics import fmean

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, gettext_noop, pgettext
from ....schemas.messages import paragraph
from ....schemas.tables.results import BETA_BY_VISIT, CALIBRATION, EVERY_TARGET, NEW
from ...disclosure import FEWEST_PATIENTS_TO_NAME, FEWEST_PATIENTS_TO_SCORE
from ...formats import duration, listing
from ...results.groups import OTHER_SEX, UNKNOWN, or_unknown
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, score, with_interval, with_sd
from .cohort_results import CohortResults
from .subsets import DESCRIBE_PATIENTS, Row
from .verdicts import channels_rank_alike

ASPECTS = {
    "relation": gettext_noop("Relation"),
    "history": gettext_noop("Number of earlier visits"),
    "sex": gettext_noop("Sex"),
    "age": gettext_noop("Age in years"),
}
_MOST_SUBSETS_ACROSS = 6


def _subset_title(aspect: str, subset: str) -> str:
    if aspect == "relation":
        return relation_label(subset)
    words = {
        "F": pgettext("patient", "Female"),
        "M": pgettext("patient", "Male"),
        UNKNOWN: pgettext("sex or age", "Not given"),
        or_unknown("F"): gettext("Female or not given"),
        or_unknown("M"): gettext("Male or not given"),
    }
    return words.get(subset, subset)


def withheld(results: CohortResults) -> str:
    """A sentence on the subsets that are not shown; empty if all are."""
    hidden = {(one.aspect, one.of) for one in results.withheld if one.subset != UNKNOWN}
    titles = [gettext(title).lower() for aspect, title in ASPECTS.items() if (aspect, "") in hidden]
    if {("all", NEW), ("relation", NEW)} & hidden - {(aspect, NEW) for aspect, of in hidden if not of}:
        titles.append(gettext("kind of answer"))
    if any(aspect == "split" for aspect, _ in hidden):
        titles.append(pgettext("of patients", "split"))
    if not titles:
        return ""
    return paragraph(
        gettext(
            "Some scores by {aspects} are withheld: those of under {fewest} {units} or of an unnamed "
            "relation, and those from which such a score could be worked out.",
            aspects=listing(titles),
            fewest=FEWEST_PATIENTS_TO_SCORE,
            units=results.units,
        ),
        gettext("A sex or an age band needs {fewest} patients.", fewest=FEWEST_PATIENTS_TO_NAME)
        if any(aspect in DESCRIBE_PATIENTS for aspect, _ in hidden)
        else "",
    )


def by_subset(results: CohortResults, aspect: str) -> ReportTable | None:
    """The table of MRR by subset, or None if all queries are alike in this aspect."""
    found = results.subsets(aspect)
    sizes = {subset: next(iter(rows.values())) for subset, rows in found.items()}
    if all(row["queries"] == results.queries for row in sizes.values()):
        return None
    models, title = results.models, gettext(ASPECTS[aspect])
    labels = [_subset_title(aspect, subset) for subset in found]
    name = results.name(f"by-{aspect}")
    caption = results.caption(gettext("Test MRR × 100 by {aspect}, with 95% intervals", aspect=title.lower()))
    scores = [
        highest_in_bold([with_interval(rows.get(model), "mrr") for model in models])
        for rows in found.values()
    ]
    lacking = (
        gettext(
            "The other groups are withheld, lest the score of a few {units} be worked out.",
            units=results.units,
        )
        if any((one.aspect, one.of) == (aspect, "") for one in results.withheld)
        and found.keys().isdisjoint(map(or_unknown, OTHER_SEX))
        else ""
    )
    if len(found) > max(_MOST_SUBSETS_ACROSS, len(models)):
        down = [
            [label, size["queries"], *cells]
            for label, size, cells in zip(labels, sizes.values(), scores, strict=True)
        ]
        return ReportTable(name, caption, [title, gettext("Queries"), *models], down, lacking, stacked=True)
    listed = pgettext("between the sizes of subsets", "; ").join(map(results.size_of, sizes.values()))
    note = paragraph(gettext("From the left: {sizes}.", sizes=listed), lacking)
    across = list(zip(models, *scores, strict=True))
    return ReportTable(name, caption, [gettext("Model"), *labels], across, note, stacked=len(found) > 4)


def calibration(results: CohortResults) -> ReportTable | None:
    rows: list[list[Content]] = [
        [
            model,
            round(fmean(run["predictions"] for run in runs)),
            Cell.number(fmean(run["slope"] for run in runs), 2),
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
            gettext("Calibration slope"),
            gettext("Expected calibration error"),
            gettext("Brier score"),
            gettext("Brier score of a constant"),
        ],
        rows,
        gettext(
            "Means over the runs. The slope should be 1: below that, the probabilities are too extreme. "
            "For the rest, lower is better. Each model is scored on its own top ten, and a poor list is easy "
            "to be sure about: compare a Brier score with the constant beside it, not with another model's."
        ),
    )
    return table if rows else None


def uncalibrated(results: CohortResults) -> list[str]:
    """The distinct reasons why runs give no probabilities."""
    cards = (card for model in results.models for card in results.cards(model))
    return sorted({str(card.uncalibrated_because) for card in cards if card.uncalibrated_because})


def masked(results: CohortResults) -> ReportTable | None:
    rows: list[list[Content]] = []
    for model in results.models:
        for of, kind in {"": pgettext("answers", "all"), NEW: pgettext("answers", "new")}.items():
            whole, cut = (results.overall[model][key + of] for key in ("mrr", "mrr_without_history"))
            if not math.isnan(cut):
                rows.append([model, kind, score(whole), score(cut), score(cut - whole, signed=True)])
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
        paragraph(*(channels_rank_alike(results, model) for model in results.models)),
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
        paragraph(
            gettext("β is the weight, from 0 to 1, of the part of a model that repeats earlier facts."),
            gettext(
                "Over training, validation and test, and all runs, at visits with {fewest} or more {units}.",
                fewest=FEWEST_PATIENTS_TO_NAME,
                units=results.units,
            ),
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
