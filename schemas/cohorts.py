"""Which cohorts a study cuts, and the card that describes each in its split folder."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from .errors import UserError, did_you_mean
from .section import AnyCase, Many, Section
from .tables import ABSENT_PREFIX, Split

ALL = "all"
GIVEN = "given"
FEWEST_HELD_OUT_PATIENTS = 5
USUAL_TARGETS = ("diagnosis", "syndrome", "medication")
USUALLY_KNOWN_TODAY = (
    "symptom",
    "sign",
    "tongue",
    "coating",
    "pulse",
    "lab_result",
    "endoscopy",
    "pathology",
)

CohortKind = Literal["numbered", "all", "given"]
_CARD = "cohort.json"


def _cohort_name(typed: Any) -> str:
    name = str(typed).strip().casefold().removeprefix("cg-tkg-")
    if name in (ALL, GIVEN):
        return name
    if name.isdecimal() and int(name) >= 2:
        return str(int(name))
    raise ValueError("a cohort is a number of visits, from 2, or 'all'")


CohortName = Annotated[str, BeforeValidator(_cohort_name)]
Cohorts = Annotated[Many[CohortName], AfterValidator(lambda names: list(dict.fromkeys(names)))]


class CohortDesign(Section):
    """The study keys that decide what the split folders hold."""

    cohorts: Cohorts = Field(default=["4", "8", "12", ALL], min_length=1)
    at_least: bool = False
    """Cohort N takes the patients with N or more visits, cut to their first N."""
    split_seed: int = 0
    train_unscored: bool = False
    """Train a cohort that is too small to score, for `predict` alone."""
    calendar_cutoff: date | None = None
    """Every training visit lies before this day, and every scored visit on or after it."""
    targets: Many[AnyCase[str]] | None = Field(default=None, min_length=1)
    """Relations to predict, or `all`. Unset: the usual targets that occur, else all."""
    known_today: Many[AnyCase[str]] | None = None
    """Relations of a visit that the `today` setting may see, each with its `no_` twin."""

    def targets_among(self, relations: list[str]) -> list[str]:
        if self.targets is None:
            return [name for name in relations if name in USUAL_TARGETS] or relations
        if self.targets == [ALL]:
            return relations
        _require_relations("targets", self.targets, relations)
        return [name for name in relations if name.casefold() in self.targets]

    def known_today_among(self, relations: list[str]) -> list[str]:
        """A target's twin would give the answer away, so it is never known."""
        _require_relations("known_today", self.known_today or [], [*relations, *map(_stem, relations)])
        listed = USUALLY_KNOWN_TODAY if self.known_today is None else self.known_today
        known = set(map(_stem, listed)) - set(map(_stem, self.targets_among(relations)))
        return [name for name in relations if _stem(name) in known]


def _stem(relation: str) -> str:
    return relation.casefold().removeprefix(ABSENT_PREFIX)


def _require_relations(key: str, named: list[str], relations: list[str]) -> None:
    for name in named:
        if name not in map(str.casefold, relations):
            fix = did_you_mean(name, relations) or " Remove it, or map a column to it."
            raise UserError(f"'{key}' names '{name}', but the records hold no fact of that relation.{fix}")


def reason_not_to_score(
    patients_asked: dict[Split, int], fewest: int = FEWEST_HELD_OUT_PATIENTS
) -> str | None:
    """`patients_asked` counts the patients who have a target fact to predict."""
    valid, test = patients_asked["valid"], patients_asked["test"]
    if min(valid, test) < fewest:
        return (
            f"too few patients to score: {valid} in validation and {test} in test, where each needs {fewest}"
        )
    return None


def reason_not_to_train(patients_asked: dict[Split, int], train_unscored: bool = False) -> str | None:
    if reason := reason_not_to_score(patients_asked, 1 if train_unscored else FEWEST_HELD_OUT_PATIENTS):
        return reason
    if not patients_asked["train"]:
        return "no training visit has both a target fact and an earlier visit to predict it from"
    return None


def cohort_title(name: str) -> str:
    return f"CG-TKG-{name}"


class Cohort(BaseModel):
    """The card in a split folder."""

    name: str
    targets: list[str]
    known_today: list[str]
    """In full: `no_` twins are listed, and neither a target nor its twin ever is."""
    patients: dict[Split, int]
    facts: dict[Split, int]
    not_trained_because: str | None = None
    not_scored_because: str | None = None

    @property
    def kind(self) -> CohortKind:
        return "all" if self.name == ALL else "given" if self.name == GIVEN else "numbered"

    @property
    def title(self) -> str:
        return cohort_title(self.name)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _CARD).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / _CARD).write_text(self.model_dump_json(indent=2), encoding="utf-8")
