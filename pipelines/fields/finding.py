"""What the field rules return."""

from typing import Literal, NamedTuple

from ...schemas.tables.graph import ABSENT_PREFIX

Status = Literal["present", "absent", "suspected", "family"]
ExamSite = Literal["tongue", "coating", "pulse"]

STATUS_PREFIXES: dict[Status, str] = {
    "present": "",
    "absent": ABSENT_PREFIX,
    "suspected": "suspected_",
    "family": "family_",
}


class Finding(NamedTuple):
    name: str
    status: Status = "present"
    part: ExamSite | None = None

    def relation(self, column_relation: str) -> str:
        """The relation that this finding goes under, when found in a column of `column_relation`."""
        return STATUS_PREFIXES[self.status] + (self.part or column_relation)


def described(item: str, descriptor: str) -> Finding:
    return Finding(f"{item}: {descriptor}")
