"""Which cohorts a study cuts, and what is predicted in them."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from ..errors import UserError, did_you_mean
from ..tables.graph import ABSENT_PREFIX
from ..tables.splits import ALL, GIVEN
from .section import AnyCase, Many, Section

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
