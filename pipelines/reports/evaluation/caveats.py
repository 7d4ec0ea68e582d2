"""Marking the models that did not compete on equal terms, wherever they stand beside the others."""

from collections.abc import Iterable
from dataclasses import replace

from ....schemas.language import gettext
from ....schemas.messages import paragraph
from ....schemas.study.models import is_pooled
from ..tables import MARK, ReportTable
from .cohort_results import CohortResults


def caveat(model: str, *cohorts: CohortResults) -> str:
    """What a reader must know of a model's scores in these cohorts; mostly nothing."""
    if is_pooled(model):
        return gettext(
            "{model} is trained on all patients, less every held-out visit. That is more data than the "
            "RL4TKGR paper's protocol allows.",
            model=model,
        )
    return paragraph(*(results.doubts.get(model, "") for results in cohorts))


def footnotes(names: Iterable[str], *cohorts: CohortResults) -> dict[str, str]:
    """The caveat of each of `names` that has one."""
    return {name: sentence for name in names if (sentence := caveat(name, *cohorts))}


def marked_notes(names: Iterable[str], *cohorts: CohortResults) -> list[str]:
    """The same sentences for a caption, each after the mark."""
    return [f"{MARK} {sentence}" for sentence in footnotes(names, *cohorts).values()]


def marked_name(name: str, results: CohortResults) -> str:
    return f"{name} {MARK}" if caveat(name, results) else name


def marked(table: ReportTable, *cohorts: CohortResults) -> ReportTable:
    names = [*table.header, *(row[0] for row in table.rows if isinstance(row[0], str))]
    return replace(table, footnotes=footnotes(names, *cohorts) | dict(table.footnotes))
