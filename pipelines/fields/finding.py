"""What the field rules return."""

from typing import Literal, NamedTuple

from ...schemas.tables.graph import ABSENT_PREFIX, ALLERGY

Status = Literal["present", "absent", "suspected", "family", "past", "allergy"]
ExamSite = Literal["tongue", "coating", "pulse"]

STATUS_PREFIXES: dict[Status, str] = {
    "present": "",
    "absent": ABSENT_PREFIX,
    "suspected": "suspected_",
    "family": "family_",
    "past": "past_",
}


class Finding(NamedTuple):
    name: str
    status: Status = "present"
    part: ExamSite | None = None

    def relation(self, column_relation: str) -> str:
        """The relation that this finding goes under, when found in a column of `column_relation`."""
        if self.status == "allergy":
            return ALLERGY
        return STATUS_PREFIXES[self.status] + (self.part or column_relation)


class Reading(NamedTuple):
    """What a text says, and what of it stays out of the graph."""

    findings: list[Finding]
    unread: list[str]
    """The phrases in which no term was found, without their cues. Folded, unless capitals may be a name's."""
    by_shape: list[str]
    """The names among the findings that no list holds, and that were kept for their shape."""


def described(item: str, descriptor: str) -> Finding:
    return Finding(f"{item}: {descriptor}")
