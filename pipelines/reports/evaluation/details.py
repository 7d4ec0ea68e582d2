"""The tables that look inside a score: subsets of the queries, calibration, beta and cost."""

import math
from statistics import fmean

from ....schemas.tables.results import BETA_BY_VISIT, BREAKDOWN, CALIBRATION
from ...disclosure import FEWEST_PATIENTS_TO_NAME, FEWEST_PATIENTS_TO_SCORE
from ...formats import count, duration, listing
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, score, with_interval, with_sd
from .cohort_results import CohortResults
from .withheld import Row

_ASPECTS = {"relation": "Relation", "answer": "Answer", "history": "Number of earlier visits"}
_MOST_SUBSETS_ACROSS = 5


def subsets(results: CohortResults, aspect: str) -> dict[str, dict[str, Row]]:
    """The breakdown's rows for one aspect, by subset and model."""
    found: dict[str, dict[str, Row]] = {}
    for row in results.rows(BREAKDOWN, aspect=aspect):
        found.setdefault(row["subset"], {})[row["model"]] = row
    return found


def withheld(results: CohortResults) -> str:
    """A sentence on the subsets that are not shown; empty if all are."""
    aspects = [title.lower() for aspect, title in _ASPECTS.items() if aspect in results.withheld_aspects]
    if not aspects:
        return ""
    return (
        f"Some scores by {listing(aspects)} are withheld: those of under {FEWEST_PATIENTS_TO_SCORE} "
        f"{results.unit}s or of an unnamed relation, and those from which such a score could be worked out."
    )


def by_subset(results: CohortResults, aspect: str) -> ReportTable | None:
    """The table of MRR by subset, or None if all queries are alike in this aspect."""
    found = subsets(results, aspect)
    if all(row["queries"] == results.queries for rows in found.values() for row in rows.values()):
        return None
    models, title = results.models, _ASPECTS[aspect]
    name = results.name(f"by-{aspect}")
    caption = results.caption(f"Test MRR × 100 by {title.lower()}, with 95% intervals over {results.unit}s")
    scores = {
        subset: highest_in_bold([with_interval(rows[model], "mrr") for model in models])
        for subset, rows in found.items()
    }
    sizes = {subset: rows[models[0]] for subset, rows in found.items()}
    if len(found) > _MOST_SUBSETS_ACROSS:
        down = [[subset, sizes[subset]["queries"], *scores[subset]] for subset in found]
        return ReportTable(name, caption, [title, "Queries", *models], down, stacked=True)
    note = "; ".join(
        f"{count(row['queries'], 'query', 'queries')} of {count(row['patients'], results.unit)}"
        for row in sizes.values()
    )
    across = list(zip(models, *scores.values(), strict=True))
    return ReportTable(name, caption, ["Model", *found], across, f"From the left: {note}.")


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
        results.caption("Calibration of each test list's top ten"),
        ["Model", "Candidates", "Expected calibration error", "Brier score", "Brier score of a constant"],
        rows,
        "Means over seeds; lower is better. Each model is scored on its own top ten, and a poor list is easy "
        "to be sure about: compare a Brier score with the constant beside it, not with another model's.",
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
            subset,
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
        results.caption("Test MRR × 100 with the history channel masked, by forcing β to 0"),
        ["Model", "Answers", "As trained", "Masked", "Change"],
        rows,
    )
    return table if rows else None


def betas(results: CohortResults, model: str) -> dict[str, list[Row]]:
    """A model's mean betas for each relation, in the order of visits."""
    found: dict[str, list[Row]] = {}
    for row in results.rows(BETA_BY_VISIT, model=model):
        found.setdefault(row["relation"], []).append(row)
    return found


def beta_ends(results: CohortResults) -> ReportTable | None:
    def end(row: Row) -> list[Content]:
        return [row["visit_index"], with_sd(Cell.number(row["mean"], 3), Cell.number(row["sd"], 3))]

    rows: list[list[Content]] = [
        [model, relation, *end(visits[0]), *end(visits[-1])]
        for model in results.models
        for relation, visits in betas(results, model).items()
    ]
    table = ReportTable(
        results.name("beta"),
        results.caption("Mean (SD) of β at the first and the last visit asked"),
        ["Model", "Relation", "First visit", "β at first", "Last visit", "β at last"],
        rows,
        f"Over all splits and seeds, at visits with {FEWEST_PATIENTS_TO_NAME} or more {results.unit}s.",
    )
    return table if rows else None


def cost(results: CohortResults) -> ReportTable | None:
    def seconds(values: list[float]) -> Cell:
        return Cell(duration(fmean(values)), fmean(values))

    models = [name for model in results.models for name in (model, *results.variants(model))]
    trained = {model: cards for model in models if (cards := results.cards(model))}
    table = ReportTable(
        results.name("cost"),
        results.caption("Cost of one run"),
        ["Model", "Parameters", "Epochs", "Training", "Ranking", "Device"],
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
        "Means over seeds, by the wall clock of the machine that ran them.",
    )
    return table if trained else None
