"""A card per trained model, along the TRIPOD+AI checklist: what the run knows, and what authors must add."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, pgettext
from ....schemas.store.artifact import Artifact
from ....schemas.store.plugin_runs import Stamp
from ....schemas.study.experiment import YARDSTICK
from ....schemas.study.models import CATALOGUE, is_pooled
from ....schemas.study.study import Study
from ....schemas.tables.runs import MODEL_SETTINGS, RunCard
from ....schemas.tables.splits import (
    POOL,
    SPLIT_ASKED,
    SPLIT_FACTS,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
)
from ...disclosure import FEWEST_PATIENTS_TO_NAME, count_range, percent_range
from ..page import write_page
from ..quality.shape import range_cell
from ..tables import Content, ReportTable
from . import classification, comparisons, details, plots
from .caveats import caveat, marked
from .cohort_results import CohortResults
from .verdicts import FEWEST_PATIENTS_TO_JUDGE, leading

MAIN_CARD = "model-card.html"
_RULES = (YARDSTICK, "popularity")
_AGE_BANDS = {"0–17": (0, 17), "18–39": (18, 39), "40–59": (40, 59), "60–79": (60, 79), "80+": (80, 200)}
_MOST_RELATIONS_NAMED = 20


def write_model_cards(
    study: Study, cohorts: list[CohortResults], palette: plots.Palette, folder: Path
) -> dict[str, str]:
    """Write the cards, and give each model's file. The first is the best on validation of the main cohort.

    Ablations and the two rules get none, unless a rule is that best. Nor does a benchmark.
    """
    if not (cohorts := [results for results in cohorts if not results.is_benchmark]):
        return {}
    best = _best_trained(leading(cohorts))
    others = {model for one in cohorts for model in one.models if one.cards(model)} - {best, *_RULES}
    files = ({best: MAIN_CARD} if best else {}) | {name: f"model-card-{name}.html" for name in sorted(others)}
    for model, file in files.items():
        scored = [results for results in cohorts if results.cards(model)]
        write_page(folder / file, "model_card.html", study, **_contents(model, scored, palette))
    return files


def _best_trained(results: CohortResults) -> str | None:
    trained = [model for model in sorted(results.models) if results.cards(model)]
    rivals = [model for model in trained if model != YARDSTICK] or trained
    return max(rivals, key=lambda model: results.overall[model]["valid_mrr"], default=None)


def _contents(model: str, scored: list[CohortResults], palette: plots.Palette) -> dict[str, Any]:
    whole = leading(scored)
    results, card = _beside_recurrence(whole, model), whole.cards(model)[0]
    run = Artifact.run(whole.output, card.key)
    manifest, stamp = run.verified_manifest(), Stamp.read(run.folder)
    today = " --today" if whole.setting == "today" else ""
    elsewhere = [_beside_recurrence(one, model) for one in scored if one is not whole]

    def shown(*tables: ReportTable | None) -> list[ReportTable]:
        return [marked(table) for table in tables if table]

    return {
        "model": model,
        "results": results,
        "card": card,
        "entry": stamp.entry(model) if stamp else CATALOGUE[model],
        "stamp": stamp,
        "command": f"cgtkg predict --model {model} --cohort {whole.cohort.name}{today}",
        "pooled": caveat(model),
        "pool": Cohort.read(Artifact.split(whole.output, POOL).folder) if is_pooled(model) else None,
        "rivals": len(whole.models),
        "chosen": whole.challenger,
        "predictors": _predictors(results),
        "people": _people(results),
        "settings": _settings(run.folder, card, stamp),
        "versions": manifest.versions,
        "weights_version": manifest.content_hash[:12],
        "scores": shown(comparisons.scores(results), comparisons.uncertainty(results)),
        "new_answers": shown(comparisons.new_answers(results), classification.averages(results)),
        "calibration": shown(details.calibration(results)),
        "reliability": plots.reliability(results, palette),
        "subgroups": shown(*(details.by_subset(results, aspect) for aspect in ("sex", "age", "history"))),
        "withheld": details.withheld(results),
        "elsewhere": shown(*map(comparisons.scores, elsewhere)),
        "fewest_to_judge": FEWEST_PATIENTS_TO_JUDGE,
    }


def _beside_recurrence(results: CohortResults, model: str) -> CohortResults:
    """The results of these two models alone. What was withheld among all stays withheld."""
    kept = (model, YARDSTICK)
    return replace(
        results,
        runs=[key for key in results.runs if key.model in kept],
        tables={
            table: [row for row in rows if row["model"] in kept] for table, rows in results.tables.items()
        },
    )


def _predictors(results: CohortResults) -> list[str]:
    """The relations of the training facts, the largest first. Those that may not be named are counted."""
    split = Artifact.split(results.output, results.cohort.name).folder
    names = SPLIT_RELATIONS.read(split).to_pandas().set_index("relation_id").name
    by_size = names[SPLIT_FACTS["train"].read(split)["relation_id"].to_pandas().value_counts().index]
    named = [relation_label(name) for name in by_size if name not in results.unnamed][:_MOST_RELATIONS_NAMED]
    others = len(by_size) - len(named)
    return [*named, gettext("{number:,} more", number=others)] if others else named


def _people(results: CohortResults) -> ReportTable:
    split = Artifact.split(results.output, results.cohort.name).folder
    asked = SPLIT_ASKED.read(split).to_pandas().merge(SPLIT_VISITS.read(split).to_pandas(), how="left")
    visits = [asked[asked.split == name] for name in SPLITS]
    patients = [part.sort_values("visit_index").drop_duplicates("subject_id", keep="last") for part in visits]

    def shares(groups: list["pd.Series[bool]"]) -> list[Content]:
        return [_share(int(one.sum()), len(one)) for one in groups]

    rows: dict[str, list[Content]] = {
        gettext("Patients"): [len(part) for part in patients],
        gettext("Visits to predict"): [len(part) for part in visits],
        gettext("Facts"): [results.cohort.facts[name] for name in SPLITS],
    }
    if asked.dropna(subset="sex").subject_id.nunique() >= FEWEST_PATIENTS_TO_NAME:
        rows[pgettext("model card", "Female")] = shares([part.sex == "F" for part in patients])
        rows[pgettext("model card", "Sex not recorded")] = shares([part.sex.isna() for part in patients])
    if asked.dropna(subset="age").subject_id.nunique() >= FEWEST_PATIENTS_TO_NAME:
        for band, ends in _AGE_BANDS.items():
            title = gettext("Age {band}", band=band)
            rows[title] = shares([part.age.between(*ends) for part in patients])
        rows[pgettext("model card", "Age not recorded")] = shares([part.age.isna() for part in patients])
    parts = (
        pgettext("model card", "Training"),
        pgettext("model card", "Validation"),
        pgettext("model card", "Test"),
    )
    return ReportTable(
        "participants",
        gettext("Who is in each part of {cohort}.", cohort=results.cohort.title),
        ["", *parts],
        [[title, *cells] for title, cells in rows.items()],
        gettext(
            "Sex and age are those at a patient's last visit to predict, where the records give them. Each "
            "share is a range, so that it points to nobody, and a part that is too small for a range has a "
            "dash. With several split seeds, this is the first."
        ),
    )


def _share(patients: int, total: int) -> Content:
    counts = count_range(patients, total)
    return None if counts == (0, total) else range_cell(*percent_range(counts, total))


def _settings(run: Path, card: RunCard, stamp: Stamp | None) -> list[tuple[str, bool]]:
    """Each setting as it could be typed in a study, and whether that is not the model's default."""
    defaults = stamp.defaults if stamp else CATALOGUE[card.key.model].defaults.model_dump(mode="json")
    return [
        (f"{key}: {json.dumps(value, ensure_ascii=False)}", value != defaults.get(key))
        for key, value in json.loads((run / MODEL_SETTINGS).read_bytes()).items()
    ]
