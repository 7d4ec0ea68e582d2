"""The tables that judge each code as a yes or a no: AUROC, AUPRC, F1 and Jaccard."""

import math
from statistics import fmean

from ....schemas.fact_words import entity_label, relation_label
from ....schemas.language import gettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import AREA_METRICS, BY_CODE, EVERY_TARGET, METRICS, SET_METRICS
from ....schemas.tables.runs import FEWEST_PATIENTS_PER_CODE
from ..tables import Cell, Content, ReportTable
from .caveats import caveat
from .cells import highest_in_bold, score
from .cohort_results import CohortResults
from .details import relation_title

_MOST_CODES = 15


def averages(results: CohortResults) -> ReportTable | None:
    models = results.models

    def mean(model: str, relation: str, metric: str) -> float:
        runs = results.rows(METRICS, model=model, relation=relation)
        return fmean(run[metric] for run in runs) if runs else math.nan

    def title_of(relation: str) -> str:
        return results.targets if len(results.cohort.targets) == 1 else relation_title(relation)

    rows: list[list[Content]] = []
    for relation in results.relations or [EVERY_TARGET]:
        columns = [
            highest_in_bold([score(mean(model, relation, metric)) for model in models])
            for metric in (*AREA_METRICS, *SET_METRICS)
        ]
        for model, *cells in zip(models, *columns, strict=True):
            if any(cell.value is not None for cell in cells):
                codes = mean(model, relation, "codes")
                rows.append([model, title_of(relation), None if math.isnan(codes) else round(codes), *cells])
    areas = [
        title
        for area in ("AUROC", "AUPRC")
        for title in (gettext("{area}, macro", area=area), gettext("{area}, micro", area=area))
    ]
    header = [
        gettext("Model"),
        gettext("Relation"),
        pgettext("their number", "Codes"),
        *areas,
        "F1",
        "Jaccard",
    ]
    if any(row[2] for row in rows):
        on_areas = gettext(
            "Means over the runs, on the visits that record the relation. The areas are of the codes "
            "that {fewest} test patients have and as many lack: macro is their mean, and micro takes "
            "them together.",
            fewest=FEWEST_PATIENTS_PER_CODE,
        )
    else:
        lacking = slice(2, -len(SET_METRICS))
        del header[lacking]
        for row in rows:
            del row[lacking]
        on_areas = gettext(
            "AUROC and AUPRC are not given: they need a code that {fewest} test patients have and as many "
            "lack, in every split.",
            fewest=FEWEST_PATIENTS_PER_CODE,
        )
    table = ReportTable(
        results.name("classification"),
        results.caption(gettext("Each code as a yes or a no, on test, × 100")),
        header,
        rows,
        paragraph(
            on_areas,
            gettext("F1 and Jaccard are means over the visits, at a threshold chosen on validation."),
            gettext("These compare scores across visits, so two models with the same ranks can differ here.")
            if any(one["same_ranks"] for one in map(results.contrast, models) if one)
            else "",
            gettext(
                "Scores from outside without validation have none, nor has a model that an older cgtkg "
                "trained."
            )
            if any(math.isnan(mean(model, EVERY_TARGET, "f1")) for model in models)
            else "",
        ),
    )
    return table if rows else None


def by_code(results: CohortResults) -> ReportTable | None:
    """The commonest codes' areas, for the best model and the baseline."""
    best = results.challenger or min(results.models)
    found = {
        model: {(row["relation"], row["entity"]): row for row in rows}
        for model in (best, YARDSTICK)
        if (rows := results.rows(BY_CODE, model=model, splits=results.splits))
    }
    if not found:
        return None
    first = next(iter(found.values()))
    codes = sorted(first, key=lambda code: -first[code]["patients"])[:_MOST_CODES]
    columns: dict[str, list[Content]] = {
        pgettext("such as a diagnosis", "Code"): [Cell(entity_label(name)) for _, name in codes],
        gettext("Relation"): [relation_label(relation) for relation, _ in codes],
        gettext("Patients"): [first[code]["patients"] for code in codes],
    }
    marks = {}
    for area in ("AUROC", "AUPRC"):
        for model, own in found.items():
            title = gettext("{area} of {model}", area=area, model=model)
            columns[title] = [score(own[code][area.lower()]) if code in own else None for code in codes]
            if sentence := caveat(model, results):
                marks[title] = sentence
    return ReportTable(
        results.name("by-code"),
        results.caption(gettext("AUROC and AUPRC × 100 of the commonest codes, on test")),
        list(columns),
        list(zip(*columns.values(), strict=True)),
        gettext("A guess has an AUROC of 50, and as its AUPRC the share of the visits that record the code."),
        footnotes=marks,
    )
