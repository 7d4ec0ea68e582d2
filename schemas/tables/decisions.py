"""The decision log: all that reviewers and stewards have handed back, in order. It is patient-level.

It is one JSON file that lies outside the output folder, since nothing can make it again.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ..errors import UserError
from ..store.files import atomic_write
from .table import Table, text_column

LOG_SUFFIX = ".decisions"
SEALED = "sealed:"
"""How a sighting starts that only a secret opens."""
Secret = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
SECRETS = TypeAdapter(list[Secret])

Verdict = Literal["correct", "unsure", "wrong"]
Choice = Literal[Verdict, "accept", "merge", "reject", "withdraw"]
DecisionKind = Literal["verdict", "merge", "term"]

SIGHTINGS = Table(
    "records/sightings.parquet",
    (text_column("key", "A rejected fact whose key has no sighting"), text_column("seen", "Its last one")),
)
"""What lets the verdicts of workbooks from before there were sightings follow their facts too."""


class Fact(NamedTuple):
    """A fact as it was put to review, in terms that hold when the export is re-sorted or renamed."""

    code: str
    start: datetime | None
    number: float | None
    """The visit's recorded number, which names it only where there are no dates."""
    relation: str
    name: str
    seen: Annotated[str, Field(pattern=rf"^([0-9]+/\w+-\w+( \w+-\w+)*/\w+/[\w ]+|{SEALED}[\w=.-]+)?$")] = ""
    """A `Sighting`, which finds the visit again under another date or number.

    A workbook has it sealed. Older keys have none.
    """

    @property
    def key(self) -> str:
        return key_of(self)

    @property
    def unseen(self) -> "Fact":
        """The same, without its sighting."""
        return self._replace(seen="")


def bare_code(code: str) -> str:
    """A patient's code without its site, leading zeros and letter case."""
    return re.sub("^([^:]*:)?0*", "", code).casefold()


@dataclass(frozen=True)
class Spelling:
    """An entity's name. Without a relation, it is that name under every one."""

    relation: str
    spelling: str


@dataclass(frozen=True)
class Phrase:
    """Words to look for in text, folded."""

    phrase: str
    read_as: Literal["finding", "medicine"] | None


Subject = Fact | Spelling | Phrase
SUBJECTS: TypeAdapter[Subject] = TypeAdapter(Subject)


def key_of(subject: Subject) -> str:
    """The subject as one cell that no spreadsheet takes for a number or a date."""
    return SUBJECTS.dump_json(subject).decode()


class Decision(BaseModel):
    about: Subject
    choice: Choice
    into: str | None = None
    """The name that a merge keeps."""
    drawn_for: int = 0
    """The round that its workbook was drawn up for; 0 if the workbook does not say."""

    @property
    def kind(self) -> DecisionKind:
        if isinstance(self.about, Fact):
            return "verdict"
        return "merge" if isinstance(self.about, Spelling) else "term"

    @property
    def answer(self) -> tuple[Choice, str | None]:
        return self.choice, self.into


class FilledWorkbook(BaseModel):
    path: Path
    sha256: str
    answers: list[Decision]
    """All that it said, to tell what is new when it is handed back again."""
    unopened: int = 0
    """How many of its keys were sealed with an unknown secret, and so have no sighting."""


class Intake(BaseModel):
    """What one build took in. One that brought a decision is a round."""

    taken_at: datetime | None = None
    workbooks: list[FilledWorkbook] = []
    decisions: list[Decision]


class DecisionLog(BaseModel):
    format: Literal[1] = 1
    intakes: list[Intake] = []
    secrets: list[Secret] = []
    """Those that its workbooks may be sealed with, so that the log alone opens one that comes back again."""

    @property
    def workbooks(self) -> list[FilledWorkbook]:
        return [workbook for intake in self.intakes for workbook in intake.workbooks]

    @property
    def rounds(self) -> list[Intake]:
        return [intake for intake in self.intakes if intake.decisions]

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """Read the log. A file that is empty, or not there, has no decisions."""
        try:
            content = path.read_bytes().strip() if path and path.exists() else b""
            return cls.model_validate_json(content) if content else cls()
        except OSError as error:
            raise UserError(f"The decisions in {path} cannot be read: {error.strerror}.") from None
        except ValidationError:
            raise UserError(
                f"{path} is no decision log, is damaged, or was written by a newer cgtkg. Restore it from a "
                "backup, or correct 'decisions' in the study."
            ) from None

    def write(self, path: Path) -> None:
        with atomic_write(path) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")
