"""Marking the models that were trained on all patients, wherever they stand beside the others."""

from collections.abc import Iterable
from dataclasses import replace

from ....schemas.language import gettext
from ....schemas.study.models import is_pooled
from ..tables import MARK, ReportTable


def footnotes(names: Iterable[str]) -> dict[str, str]:
    """A sentence for each of `names` that is a pooled model's."""
    return {
        name: gettext(
            "{model} is trained on all patients, less every held-out visit. That is more data than the "
            "RL4TKGR paper's protocol allows.",
            model=name,
        )
        for name in names
        if is_pooled(name)
    }


def marked_notes(names: Iterable[str]) -> list[str]:
    """The same sentences for a caption, each after the mark."""
    return [f"{MARK} {sentence}" for sentence in footnotes(names).values()]


def marked_name(name: str) -> str:
    return f"{name} {MARK}" if is_pooled(name) else name


def marked(table: ReportTable) -> ReportTable:
    names = [*table.header, *(row[0] for row in table.rows if isinstance(row[0], str))]
    return replace(table, footnotes=footnotes(names) | dict(table.footnotes))
