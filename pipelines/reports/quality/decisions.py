"""What reviewers and stewards have decided, and what the last round changed."""

from ....schemas.tables.decisions import DecisionKind
from ...audit.summary import Decided
from ..tables import ReportTable

KINDS: dict[DecisionKind, str] = {
    "verdict": "Verdicts on facts",
    "merge": "Merges of spellings",
    "term": "Decisions on terms",
}


def decisions_table(decided: Decided) -> ReportTable:
    return ReportTable(
        "decided",
        f"The decisions after round {decided.rounds:,}.",
        ["", "In force", "New", "Replaced", "Withdrawn", "Withdrawn in all"],
        [
            [KINDS[kind], one.in_force, one.new, one.replaced, one.withdrawn, one.withdrawn_in_all]
            for kind, one in decided.kinds.items()
        ],
        note="A round is a build that took decisions in. New, replaced and withdrawn are of the last round.",
    )
