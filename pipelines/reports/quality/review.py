"""What the reviewers found: each relation's precision."""

import math

from ...audit.summary import AuditSummary, Precision
from ..tables import Cell, Content, ReportTable

_Z = 1.959964


def wilson_interval(correct: int, judged: int) -> tuple[float, float]:
    """At 95%. Unlike the normal approximation, it holds for a small sample that is all correct."""
    centre = correct + _Z**2 / 2
    spread = _Z * math.sqrt(correct * (judged - correct) / judged + _Z**2 / 4)
    low, high = ((centre + side * spread) / (judged + _Z**2) for side in (-1, 1))
    return low if correct else 0, high if correct < judged else 1


def precision_table(summary: AuditSummary) -> ReportTable:
    reviewed = {one.relation for one in summary.review}
    others = [one.relation for one in summary.shape.relations if one.relation not in reviewed]
    return ReportTable(
        "precision",
        "Precision by relation, with 95% Wilson intervals.",
        ["Relation", "Correct", "Wrong", "Unsure", "Precision"],
        [
            *([one.relation, one.correct, one.wrong, one.unsure, _precision(one)] for one in summary.review),
            *([relation, None, None, None, Cell("not reviewed", tone="muted")] for relation in others),
        ],
        note="Precision is correct over correct and wrong, before the wrong ones left the graph. "
        "It does not say what the mapping missed.",
    )


def _precision(one: Precision) -> Content:
    if not (judged := one.correct + one.wrong):
        return None
    low, high = wilson_interval(one.correct, judged)
    share = Cell.share(one.correct, judged)
    return Cell(share.text, share.value, spread={"low": Cell.share(low), "high": Cell.share(high)})
