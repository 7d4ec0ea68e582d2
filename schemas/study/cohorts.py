"""Which cohorts a study cuts, and what is predicted in them."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from ..errors import UserError, did_you_mean
from ..tables.graph import ABSENT_PREFIX
from ..tables.splits import ALL, GIVEN, TodayTask, bare_cohort_name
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
    name = bare_cohort_name(typed)
    if name in (ALL, GIVEN):
        return name
    if name.isdecimal() and int(name) >= 2:
        return str(int(name))
    raise ValueError("a cohort is a number of visits, from 2, or 'all'")


_DISTINCT = AfterValidator(lambda items: list(dict.fromkeys(items)))
CohortName = Annotated[str, BeforeValidator(_cohort_name)]
Cohorts = Annotated[Many[CohortName], _DISTINCT]


class CohortDesign(Section):
    """The study keys that decide what the split folders hold."""

    cohorts: Cohorts = Field(default=["4", "8", "12", ALL], min_length=1)
    """The cohorts to cut: N for the patients with exactly N visits, `all` for those with two or more."""
    at_least: bool = False
    """Whether cohort N also takes the patients with more than N visits, cut to their first N."""
    split_seed: Annotated[Many[int], _DISTINCT] = Field(default=[0], min_length=1)
    """The seed of the hash that assigns each patient to training, validation or test. With a list, every
    cohort is cut and trained once per seed."""
    train_unscored: bool = False
    """Whether to train a cohort that is too small to score, for `predict` alone."""
    calendar_cutoff: date | None = None
    """A day that every training and validation visit lies before, and every test visit on or after."""
    targets: Many[AnyCase[str]] | None = Field(default=None, min_length=1)
    """The relations to predict, or `all`. Unset: whichever of diagnosis, syndrome and medication occur, else
    all."""
    known_today: Many[AnyCase[str]] | None = None
    """The relations of a visit in progress that the `today` setting may see, each with its `no_` twin. Unset:
    symptoms, signs, tongue, coating, pulse and results."""

    @property
    def held_out_visits(self) -> list[int]:
        """The N of each numbered cohort, in ascending order."""
        return sorted(int(name) for name in self.cohorts if name.isdecimal())

    def targets_among(self, relations: list[str]) -> list[str]:
        if self.targets is None:
            return [name for name in relations if name in USUAL_TARGETS] or relations
        if self.targets == [ALL]:
            return relations
        _require_relations("targets", self.targets, relations)
        return [name for name in relations if name.casefold() in self.targets]

    def known_today_among(self, relations: list[str]) -> list[str]:
        """The relations that `today` may see. A target and its twin would give the answer away."""
        _require_relations("known_today", self.known_today or [], [*relations, *map(_stem, relations)])
        known = self._listed_as_known - set(map(_stem, self.targets_among(relations)))
        return [name for name in relations if _stem(name) in known]

    def today_task_among(self, relations: list[str]) -> TodayTask | None:
        """With `targets: all` nothing is left to know, so `today` predicts the usual targets alone."""
        targets = [name for name in relations if name in USUAL_TARGETS and name not in self._listed_as_known]
        known = [name for name in relations if _stem(name) in self._listed_as_known]
        is_possible = self.targets == [ALL] and targets and known
        return TodayTask(targets=targets, known_today=known) if is_possible else None

    @property
    def _listed_as_known(self) -> set[str]:
        return set(map(_stem, USUALLY_KNOWN_TODAY if self.known_today is None else self.known_today))


def _stem(relation: str) -> str:
    return relation.casefold().removeprefix(ABSENT_PREFIX)


def _require_relations(key: str, named: list[str], relations: list[str]) -> None:
    for name in named:
        if name not in map(str.casefold, relations):
            fix = did_you_mean(name, relations) or " Remove it, or map a column to it."
            raise UserError(f"'{key}' names '{name}', but the records hold no fact of that relation.{fix}")
