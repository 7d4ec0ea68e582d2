"""What the numbers allow one to say."""

from ....schemas.study.experiment import YARDSTICK
from ...formats import count, points
from ..tables import Cell
from .cohort_results import CohortResults
from .withheld import Row

FEWEST_PATIENTS_TO_JUDGE = 30
"""The fewest test patients for a verdict. A resample of fewer says too little about other patients."""

BETTER = Cell("better", tone="good")
WORSE = Cell("worse", tone="bad")
WITHIN_NOISE = Cell("within noise", tone="muted")
TOO_FEW = Cell("too few to tell", tone="warn")
_IN_WORDS = {
    BETTER.text: f"beats {YARDSTICK} beyond noise",
    WORSE.text: f"trails {YARDSTICK} beyond noise",
    WITHIN_NOISE.text: f"is within noise of {YARDSTICK}",
    TOO_FEW.text: f"cannot be told from {YARDSTICK} in so small a cohort",
}


def verdict(results: CohortResults, contrast: Row) -> Cell:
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
    where = f"On {'the synthetic ' * synthetic}{results.cohort.title} ({results.scope})"
    tested = count(results.patients, f"test {results.unit}")
    model = results.challenger or (YARDSTICK if YARDSTICK in results.overall else min(results.models))
    row = results.overall[model]
    if not (contrast := results.contrast(model)):
        lacking = "no other model was validated" if model == YARDSTICK else f"{YARDSTICK} has no finished run"
        return (
            f"{where}, {model} reaches a test MRR of {points(row['mrr'])} (95% interval "
            f"{points(row['ci_low'])} to {points(row['ci_high'])}; {tested}); {lacking} to compare it with."
        )
    baseline = results.overall[YARDSTICK]
    choice = (
        f"{YARDSTICK} is best on validation, and on test the runner-up, {model},"
        if baseline["valid_mrr"] >= row["valid_mrr"]
        else f"{model} is best on validation, and on test it"
    )
    difference, low, high = (
        points(contrast[key], signed=True) for key in ("difference", "ci_low", "ci_high")
    )
    return (
        f"{where}, {choice} {_IN_WORDS[verdict(results, contrast).text]}: MRR {points(row['mrr'])} against "
        f"{points(baseline['mrr'])} (difference {difference}, 95% interval {low} to {high}; {tested})."
    )
