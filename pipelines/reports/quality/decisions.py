"""What reviewers and stewards have decided, and what the last round changed."""

from ....schemas.language import gettext, gettext_noop, pgettext
from ....schemas.tables.decisions import DecisionKind
from ...audit.summary import Decided
from ..tables import ReportTable

KINDS: dict[DecisionKind, str] = {
    "verdict": gettext_noop("Verdicts on facts"),
    "merge": gettext_noop("Merges of spellings"),
    "term": gettext_noop("Decisions on terms"),
}


def decisions_table(decided: Decided) -> ReportTable:
    return ReportTable(
        "decided",
        gettext("The decisions after round {round:,}.", round=decided.rounds),
        [
            "",
            gettext("In force"),
            gettext("New"),
            gettext("Replaced"),
            pgettext("decisions", "Withdrawn"),
            gettext("Withdrawn in all"),
        ],
        [
            [gettext(KINDS[kind]), one.in_force, one.new, one.replaced, one.withdrawn, one.withdrawn_in_all]
            for kind, one in decided.kinds.items()
        ],
        note=gettext(
            "A round is a build that took decisions in. New, replaced and withdrawn are of the last round."
        ),
    )
