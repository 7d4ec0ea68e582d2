"""What the numbers allow one to say."""

from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import BREAKDOWN
from ...formats import count, points
from ..tables import Cell
from .standing import CohortResults, Row

FEWEST_PATIENTS_TO_JUDGE = 30
"""With fewer, a resample says too little about other patients for any verdict."""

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


def verdict(standing: CohortResults, contrast: Row) -> Cell:
    if standing.patients < FEWEST_PATIENTS_TO_JUDGE:
        return TOO_FEW
    return BETTER if contrast["ci_low"] > 0 else WORSE if contrast["ci_high"] < 0 else WITHIN_NOISE


def leading(standings: list[CohortResults]) -> CohortResults:
    """The one that the page opens with. Its scores play no part in the choice."""

    def weight(standing: CohortResults) -> tuple[bool, bool, int, int]:
        can_tell = standing.patients >= FEWEST_PATIENTS_TO_JUDGE
        return standing.setting == "forecast", can_tell, len(standing.models), standing.patients

    return max(standings, key=weight)


def headline_of(standing: CohortResults, *, synthetic: bool = False) -> str:
    """Which model is best, and whether it beats the baseline beyond noise."""
    where = f"On {'the synthetic ' * synthetic}{standing.cohort.title} ({standing.scope})"
    tested = count(standing.patients, f"test {standing.unit}")
    model = standing.challenger or (YARDSTICK if YARDSTICK in standing.overall else min(standing.models))
    own = standing.overall[model]
    if not (contrast := standing.contrast(model)):
        lacking = "no other model was validated" if model == YARDSTICK else f"{YARDSTICK} has no finished run"
        return (
            f"{where}, {model} reaches a test MRR of {points(own['mrr'])} (95% interval "
            f"{points(own['ci_low'])} to {points(own['ci_high'])}; {tested}); {lacking} to compare it with."
        )
    baseline = standing.overall[YARDSTICK]
    choice = (
        f"{YARDSTICK} is best on validation, and on test the runner-up, {model},"
        if baseline["valid_mrr"] >= own["valid_mrr"]
        else f"{model} is best on validation, and on test it"
    )
    difference, low, high = (
        points(contrast[key], signed=True) for key in ("difference", "ci_low", "ci_high")
    )
    return (
        f"{where}, {choice} {_IN_WORDS[verdict(standing, contrast).text]}: MRR {points(own['mrr'])} against "
        f"{points(baseline['mrr'])} (difference {difference}, 95% interval {low} to {high}; {tested})."
    )


def repeated_share(standing: CohortResults) -> float:
    """Of the test answers, those that the patient had at an earlier visit."""
    rows = standing.rows(BREAKDOWN, model=standing.models[0], subset="repeated", aspect="answer")
    return float(sum(row["queries"] for row in rows) / standing.queries)
