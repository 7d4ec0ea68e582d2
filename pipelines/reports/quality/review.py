"""What the reviewers found: each relation's precision."""

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext
from ...audit.summary import AuditSummary, Precision
from ..tables import Cell, Content, ReportTable


def wilson_interval(correct: int, judged: int) -> tuple[float, float]:
    """The 95% Wilson interval, which holds even for a small sample that is all correct."""
    from scipy.stats import binomtest  # Slow to import, and most builds have no verdicts.

    low, high = binomtest(correct, judged).proportion_ci(method="wilson")
    return float(low), float(high)


def precision_table(summary: AuditSummary) -> ReportTable:
    reviewed = {one.relation for one in summary.review}
    others = [one.relation for one in summary.shape.relations if one.relation not in reviewed]
    return ReportTable(
        "precision",
        gettext("Precision by relation, with 95% Wilson intervals."),
        [gettext("Relation"), gettext("Correct"), gettext("Wrong"), gettext("Unsure"), gettext("Precision")],
        [
            *(
                [relation_label(one.relation), one.correct, one.wrong, one.unsure, _precision(one)]
                for one in summary.review
            ),
            *(
                [relation_label(relation), None, None, None, Cell(gettext("not reviewed"), tone="muted")]
                for relation in others
            ),
        ],
        note=gettext(
            "Precision is correct over correct and wrong, before the wrong ones left the graph. "
            "It does not say what the mapping missed."
        ),
    )


def _precision(one: Precision) -> Content:
    if not (judged := one.correct + one.wrong):
        return None
    low, high = wilson_interval(one.correct, judged)
    share = Cell.share(one.correct, judged)
    return Cell(share.text, share.value, spread={"low": Cell.share(low), "high": Cell.share(high)})
