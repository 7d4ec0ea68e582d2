"""The tables that look inside a score: subsets of the queries, calibration, beta and cost."""

import math
from statistics import fmean

from ....schemas.tables.results import BETA_BY_VISIT, BREAKDOWN, CALIBRATION
from ....schemas.tables.splits import FEWEST_HELD_OUT_PATIENTS
from ...disclosure import FEWEST_PATIENTS_TO_NAME
from ...formats import count, duration
from ..tables import Cell, Content, ReportTable
from .cells import highest_in_bold, score, with_interval, with_sd
from .standing import CohortResults, Row

_ASPECTS = {"relation": "Relation", "answer": "Answer", "history": "Number of earlier visits"}
_MOST_SUBSETS_ACROSS = 5


def subsets(standing: CohortResults, aspect: str) -> dict[str, dict[str, Row]]:
    """Per subset and model. A subset of very few patients would show those patients, and not the model."""
    found: dict[str, dict[str, Row]] = {}
    for row in standing.rows(BREAKDOWN, aspect=aspect):
        is_unnamed = aspect == "relation" and row["subset"] in standing.unnamed
        if row["patients"] >= FEWEST_HELD_OUT_PATIENTS and not is_unnamed:
            found.setdefault(row["subset"], {})[row["model"]] = row
    return found


def by_subset(standing: CohortResults, aspect: str) -> ReportTable | None:
    """None if all queries are alike in this aspect."""
    found = subsets(standing, aspect)
    if all(row["queries"] == standing.queries for rows in found.values() for row in rows.values()):
        return None
    models, title = standing.models, _ASPECTS[aspect]
    name = standing.name(f"by-{aspect}")
    caption = standing.caption(f"Test MRR × 100 by {title.lower()}, with 95% intervals over {standing.unit}s")
    scores = {
        subset: highest_in_bold([with_interval(rows[model], "mrr") for model in models])
        for subset, rows in found.items()
    }
    sizes = {subset: rows[models[0]] for subset, rows in found.items()}
    if len(found) > _MOST_SUBSETS_ACROSS:
        down = [[subset, sizes[subset]["queries"], *scores[subset]] for subset in found]
        return ReportTable(name, caption, [title, "Queries", *models], down, stacked=True)
    note = "; ".join(
        f"{count(row['queries'], 'query', 'queries')} of {count(row['patients'], standing.unit)}"
        for row in sizes.values()
    )
    across = list(zip(models, *scores.values(), strict=True))
    return ReportTable(name, caption, ["Model", *found], across, f"From the left: {note}.")


def calibration(standing: CohortResults) -> ReportTable | None:
    rows: list[list[Content]] = [
        [
            model,
            runs[0]["predictions"],
            *(Cell.number(fmean(run[key] for run in runs), 4) for key in ("ece", "brier", "constant_brier")),
        ]
        for model in standing.models
        if (runs := standing.rows(CALIBRATION, model=model))
    ]
    table = ReportTable(
        standing.name("calibration"),
        standing.caption("Calibration of each test list's top ten"),
        ["Model", "Candidates", "Expected calibration error", "Brier score", "Brier score of a constant"],
        rows,
        "Means over seeds; lower is better. Each model is scored on its own top ten, and a poor list is easy "
        "to be sure about: compare a Brier score with the constant beside it, not with another model's.",
    )
    return table if rows else None


def uncalibrated(standing: CohortResults) -> list[str]:
    """The distinct reasons."""
    cards = (card for model in standing.models for card in standing.cards(model))
    return sorted({str(card.uncalibrated_because) for card in cards if card.uncalibrated_because})


def masked(standing: CohortResults) -> ReportTable | None:
    groups = {"all": standing.overall} | subsets(standing, "answer")
    rows: list[list[Content]] = [
        [
            model,
            subset,
            score(row["mrr"]),
            score(row["mrr_without_history"]),
            score(row["mrr_without_history"] - row["mrr"], signed=True),
        ]
        for model in standing.models
        for subset, by_model in groups.items()
        if not math.isnan((row := by_model[model])["mrr_without_history"])
    ]
    table = ReportTable(
        standing.name("history-masked"),
        standing.caption("Test MRR × 100 with the history channel masked, by forcing β to 0"),
        ["Model", "Answers", "As trained", "Masked", "Change"],
        rows,
    )
    return table if rows else None


def betas(standing: CohortResults, model: str) -> dict[str, list[Row]]:
    """Per relation and by visit, where enough patients stand behind the mean."""
    found: dict[str, list[Row]] = {}
    for row in standing.rows(BETA_BY_VISIT, model=model):
        if row["patients"] >= FEWEST_PATIENTS_TO_NAME and row["relation"] not in standing.unnamed:
            found.setdefault(row["relation"], []).append(row)
    return found


def beta_ends(standing: CohortResults) -> ReportTable | None:
    def end(row: Row) -> list[Content]:
        return [row["visit_index"], with_sd(Cell.number(row["mean"], 3), Cell.number(row["sd"], 3))]

    rows: list[list[Content]] = [
        [model, relation, *end(visits[0]), *end(visits[-1])]
        for model in standing.models
        for relation, visits in betas(standing, model).items()
    ]
    table = ReportTable(
        standing.name("beta"),
        standing.caption("Mean (SD) of β at the first and the last visit asked"),
        ["Model", "Relation", "First visit", "β at first", "Last visit", "β at last"],
        rows,
        f"Over all splits and seeds, at visits with {FEWEST_PATIENTS_TO_NAME} or more {standing.unit}s.",
    )
    return table if rows else None


def cost(standing: CohortResults) -> ReportTable | None:
    def seconds(values: list[float]) -> Cell:
        return Cell(duration(fmean(values)), fmean(values))

    models = [name for model in standing.models for name in (model, *standing.variants(model))]
    trained = {model: cards for model in models if (cards := standing.cards(model))}
    table = ReportTable(
        standing.name("cost"),
        standing.caption("Cost of one run"),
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
