"""What the numbers allow one to say."""

from typing import NamedTuple

from ....schemas.language import gettext, gettext_noop
from ....schemas.study.experiment import YARDSTICK
from ...formats import points
from ..tables import Cell, Tone
from .cohort_results import CohortResults
from .withheld import Row

FEWEST_PATIENTS_TO_JUDGE = 30
"""The fewest test patients for a verdict. A resample of fewer says too little about other patients."""


class Verdict(NamedTuple):
    word: str
    tone: Tone
    against_baseline: str

    @property
    def cell(self) -> Cell:
        return Cell(gettext(self.word), tone=self.tone)


BETTER = Verdict(gettext_noop("better"), "good", gettext_noop("beats {baseline} beyond noise"))
WORSE = Verdict(gettext_noop("worse"), "bad", gettext_noop("trails {baseline} beyond noise"))
WITHIN_NOISE = Verdict(gettext_noop("within noise"), "muted", gettext_noop("is within noise of {baseline}"))
TOO_FEW = Verdict(
    gettext_noop("too few to tell"),
    "warn",
    gettext_noop("cannot be told from {baseline} in so small a cohort"),
)


def verdict(results: CohortResults, contrast: Row) -> Verdict:
    if results.patients < FEWEST_PATIENTS_TO_JUDGE:
        return TOO_FEW
    return BETTER if contrast["ci_low"] > 0 else WORSE if contrast["ci_high"] < 0 else WITHIN_NOISE


def leading(cohorts: list[CohortResults]) -> CohortResults:
    """The cohort and setting that the page opens with. Their scores play no part in the choice."""

    def weight(results: CohortResults) -> tuple[bool, bool, int, int, bool]:
        can_tell = results.patients >= FEWEST_PATIENTS_TO_JUDGE
        is_forecast, serves_all = results.setting == "forecast", results.cohort.kind == "all"
        return is_forecast, can_tell, len(results.models), results.patients, serves_all

    return max(cohorts, key=weight)


def headline_of(results: CohortResults, *, synthetic: bool = False) -> str:
    """Which model is best, and whether it beats the baseline beyond noise."""
    cohort = results.cohort.title
    model = results.challenger or (YARDSTICK if YARDSTICK in results.overall else min(results.models))
    contrast = results.contrast(model)
    return gettext(
        "On {cohort} ({scope}), {finding}.",
        cohort=gettext("the synthetic {cohort}", cohort=cohort) if synthetic else cohort,
        scope=results.scope,
        finding=_against_baseline(results, model, contrast) if contrast else _alone(results, model),
    )


def _alone(results: CohortResults, model: str) -> str:
    mrr, low, high = (points(results.overall[model][key]) for key in ("mrr", "ci_low", "ci_high"))
    return gettext(
        "{model} reaches a test MRR of {mrr} (95% interval {low} to {high}; {tested}); {lacking}",
        model=model,
        mrr=mrr,
        low=low,
        high=high,
        tested=results.tested,
        lacking=gettext("no other model was validated to compare it with")
        if model == YARDSTICK
        else gettext("{baseline} has no finished run to compare it with", baseline=YARDSTICK),
    )


def _against_baseline(results: CohortResults, model: str, contrast: Row) -> str:
    row, baseline = results.overall[model], results.overall[YARDSTICK]
    choice = (
        gettext("{baseline} is best on validation, and on test the runner-up, {model}, {fares}")
        if baseline["valid_mrr"] >= row["valid_mrr"]
        else gettext("{model} is best on validation, and on test it {fares}")
    )
    fares = gettext(verdict(results, contrast).against_baseline, baseline=YARDSTICK)
    difference, low, high = (
        points(contrast[key], signed=True) for key in ("difference", "ci_low", "ci_high")
    )
    return gettext(
        "{choice}: MRR {mrr} against {rival} "
        "(difference {difference}, 95% interval {low} to {high}; {tested})",
        choice=choice.format(baseline=YARDSTICK, model=model, fares=fares),
        mrr=points(row["mrr"]),
        rival=points(baseline["mrr"]),
        difference=difference,
        low=low,
        high=high,
        tested=results.tested,
    )
