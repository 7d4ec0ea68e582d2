"""What the numbers allow one to say."""

import math
from typing import NamedTuple

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, gettext_noop, pgettext
from ....schemas.messages import paragraph
from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import NEW
from ...formats import points
from ..tables import Cell, Tone
from .caveats import caveat
from .cells import p_value
from .cohort_results import CohortResults
from .subsets import Row

_LEVEL = 0.05
_MOSTLY_THE_SAME = 0.95
_WITHOUT_REWARD = ("-no-reward", "-no-both")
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
    gettext_noop("gets no verdict against {baseline} in so small a cohort"),
)
NOT_TESTABLE = Verdict(gettext_noop("not testable here"), "warn", WITHIN_NOISE.against_baseline)


def verdict(results: CohortResults, contrast: Row, of: str = "") -> Verdict:
    if contrast["patients" + of] < FEWEST_PATIENTS_TO_JUDGE:
        return TOO_FEW
    if contrast["p_holm" + of] < _LEVEL:
        return BETTER if contrast["difference" + of] > 0 else WORSE
    return NOT_TESTABLE if why_not_testable(results, contrast) else WITHIN_NOISE


def why_not_testable(results: CohortResults, contrast: Row) -> str:
    """A sentence on why a variant had nothing to remove from its model here; empty if it had."""
    variant, model = contrast["model"], contrast["reference"]
    if variant not in results.variants(model):
        return ""
    has_fixed_alpha = variant in results.alphas(model)
    if (has_fixed_alpha or variant.endswith(_WITHOUT_REWARD)) and results.repeated_share in (0, 1):
        return gettext(
            "The answers are all new or all repeated, so the history reward has nothing to tell apart."
        )
    if has_fixed_alpha and (alike := channels_rank_alike(results, model)):
        return alike
    return _same_ranks(variant, model) if contrast["same_ranks"] else ""


def _same_ranks(variant: str, model: str) -> str:
    return gettext("{variant} gives every test query the same rank as {model}.", variant=variant, model=model)


def channels_rank_alike(results: CohortResults, model: str) -> str:
    """A sentence if masking a model's history channel changes next to no rank; else empty."""
    if not results.overall[model]["same_without_history"] >= _MOSTLY_THE_SAME:
        return ""
    return gettext(
        "The two channels of {model} rank nearly every answer alike, so what β does is not testable here.",
        model=model,
    )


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
    model = _best(results)
    contrast = results.contrast(model)
    return gettext(
        "On {cohort} ({scope}), {finding}.",
        cohort=gettext("the synthetic {cohort}", cohort=cohort) if synthetic else cohort,
        scope=results.scope,
        finding=_against_baseline(results, model, contrast) if contrast else _alone(results, model),
    )


def beside_the_headline(results: CohortResults) -> str:
    """What the headline's one figure hides: the relations that it pools, and the new answers."""
    model = _best(results)
    contrast = results.contrast(model)

    def against(rows: dict[str, Row], key: str) -> str:
        mrr = points(rows[model][key])
        return (
            gettext("{mrr} against {rival}", mrr=mrr, rival=points(rows[YARDSTICK][key])) if contrast else mrr
        )

    sentences = []
    if contrast and contrast["same_ranks"]:
        sentences.append(_same_ranks(model, YARDSTICK))
    if (
        contrast
        and verdict(results, contrast) is WITHIN_NOISE
        and contrast["ci_low"] * contrast["ci_high"] > 0
    ):
        sentences.append(
            gettext("The interval excludes 0, but only P is corrected for comparing several models.")
        )
    if not contrast or results.splits_of(model) == results.splits_of(YARDSTICK):
        relations = pgettext("between the sizes of subsets", "; ").join(
            f"{relation_label(name)} {against(rows, 'mrr')}"
            for name, rows in results.relations.items()
            if model in rows
        )
        if relations:
            sentences.append(gettext("By relation: {scores}.", scores=relations))
        if not math.isnan(contrast["difference_new"] if contrast else results.overall[model]["mrr_new"]):
            new = against(results.overall, "mrr_new")
            if contrast:
                new = gettext(
                    "{scores} ({verdict})", scores=new, verdict=verdict(results, contrast, NEW).cell.text
                )
            sentences.append(gettext("On new answers: {scores}.", scores=new))
    return paragraph(*sentences, caveat(model, results))


def _best(results: CohortResults) -> str:
    return results.challenger or (YARDSTICK if YARDSTICK in results.overall else min(results.models))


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
        "(difference {difference}, 95% interval {low} to {high}, corrected P {p}; {tested})",
        p=p_value(contrast["p_holm"]).text,
        choice=choice.format(baseline=YARDSTICK, model=model, fares=fares),
        mrr=points(row["mrr"]),
        rival=points(baseline["mrr"]),
        difference=difference,
        low=low,
        high=high,
        tested=results.tested,
    )
