"""Scores as table cells, times 100."""

import math
from dataclasses import replace

from ....schemas.language import gettext, pgettext
from ...formats import points
from ..tables import Cell
from .subsets import Row


def score(fraction: float, *, signed: bool = False) -> Cell:
    return Cell.of(None) if math.isnan(fraction) else Cell(points(fraction, signed=signed), 100 * fraction)


def with_sd(mean: Cell, sd: Cell) -> Cell:
    return mean if sd.value is None or math.isnan(sd.value) else replace(mean, spread={"SD": sd})


def with_interval(row: Row | None, key: str, of: str = "") -> Cell:
    """A row's `key`, followed by its `ci_low` and `ci_high`. `of` is the suffix of all three."""
    if row is None or math.isnan(row[key + of]):
        return Cell.of(None)
    middle, low, high = (
        score(row[name + of], signed=key == "difference") for name in (key, "ci_low", "ci_high")
    )
    return middle if math.isnan(row["ci_low" + of]) else replace(middle, spread={"low": low, "high": high})


def p_value(p: float) -> Cell:
    return Cell("<0.001", p) if p < 0.001 else Cell.number(p, 3)


def highest_in_bold(cells: list[Cell]) -> list[Cell]:
    """Make the highest cell bold, and any that prints like it, unless they all do."""
    highest = max(cells, key=lambda cell: -math.inf if cell.value is None else cell.value)
    if highest.value is None or all(cell.text == highest.text for cell in cells):
        return cells
    return [replace(cell, tone="best") if cell.text == highest.text else cell for cell in cells]


def metric_title(metric: str) -> str:
    if metric == "mrr_new":
        return gettext("MRR of new answers")
    name, _, k = metric.partition("_")
    names = {
        "hits": "Hits",
        "precision": pgettext("of a top list", "Precision"),
        "accuracy": pgettext("of a top list", "Accuracy"),
    }
    return f"{names[name]}@{k}" if k else "MRR"
