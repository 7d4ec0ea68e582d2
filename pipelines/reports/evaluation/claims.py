"""The two papers' claims, each with the verdict of these patients."""

from collections.abc import Iterator
from typing import NamedTuple

from ....schemas.language import gettext, gettext_noop, pgettext
from ....schemas.messages import paragraph
from ....schemas.study.models import CATALOGUE
from ....schemas.study.models.rivals import RL4TKGR_RIVALS, TRANS_RIVALS, rival_of
from ...formats import listing
from ..tables import Cell, Content, ReportTable
from .caveats import caveat
from .cells import p_value, with_interval
from .cohort_results import CohortResults
from .comparisons import one_seed_note
from .subsets import Row
from .verdicts import BETTER, NOT_TESTABLE, WITHIN_NOISE, WORSE, verdict, why_not_testable


class Paper(NamedTuple):
    title: str
    rivals: tuple[str, ...]
    ablations: dict[str, str]


PAPERS = {
    "rl4tkgr": Paper(
        "RL4TKGR",
        RL4TKGR_RIVALS,
        {
            "rl4tkgr-no-encoder": gettext_noop("The history encoder helps"),
            "rl4tkgr-no-reward": gettext_noop("The history reward helps"),
            "rl4tkgr-no-both": gettext_noop("The two together help"),
        },
    ),
    "trans": Paper(
        "TRANS",
        TRANS_RIVALS,
        {
            "trans-no-se": gettext_noop("The spatial encoding helps"),
            "trans-no-te": gettext_noop("The temporal embedding helps"),
            "trans-no-seq": gettext_noop("The sequence helps"),
        },
    ),
}


def claims(results: CohortResults, model: str) -> ReportTable | None:
    """The table of the claims of `model`'s paper that the runs can put to the test."""
    paper = PAPERS[model]
    tested = [
        (claim, row) for claim, other in _claims(results, model) if (row := results.contrast(other, model))
    ]
    if not tested:
        return None
    rows: list[list[Content]] = [
        [claim, _lead(row), p_value(row["p_holm"]), _outcome(results, row)] for claim, row in tested
    ]
    reasons = (why_not_testable(results, row) for _, row in tested if verdict(results, row) is NOT_TESTABLE)
    present = set(map(rival_of, results.models))
    absent = [title for title in paper.rivals if title not in present]
    return ReportTable(
        results.name(f"claims-{model}"),
        results.caption(gettext("The claims of the {paper} paper, by test MRR × 100", paper=paper.title)),
        [
            gettext("Claim"),
            gettext("Lead"),
            gettext("Corrected P"),
            pgettext("on a difference", "Verdict"),
        ],
        rows,
        paragraph(
            gettext(
                "A claim held if {model} leads beyond noise. The lead has a 95% interval, and P is corrected "
                "for all that is compared with {model} here. These are not the paper's patients.",
                model=model,
            ),
            one_seed_note(results, [model, *(row["model"] for _, row in tested)]),
            gettext("The fixed α is the one that is best on validation.") if results.alphas(model) else "",
            *dict.fromkeys(reasons),
            gettext("Not compared: {rivals}.", rivals=listing(absent)) if absent else "",
        ),
        stacked=True,
        footnotes={claim: said for claim, row in tested if (said := caveat(row["model"], results))},
    )


def _claims(results: CohortResults, model: str) -> Iterator[tuple[str, str]]:
    """Each claim, with the model that it says is worse."""
    paper = PAPERS[model]
    for title in paper.rivals:
        for name in (name for name in results.models if rival_of(name) == title):
            rival = title if name in CATALOGUE else name
            yield gettext("{model} beats {rival}", model=paper.title, rival=rival), name
    for name, claim in paper.ablations.items():
        yield gettext(claim), name
    if alphas := results.alphas(model):
        best = max(alphas, key=lambda name: results.overall[name]["valid_mrr"])
        yield gettext("Adaptive β beats α = {alpha}", alpha=f"{alphas[best]:g}"), best


def _lead(contrast: Row) -> Cell:
    """The reference's lead, from the other model's difference."""
    turned = {"difference": "difference", "ci_low": "ci_high", "ci_high": "ci_low"}
    return with_interval({key: 0 - contrast[source] for key, source in turned.items()}, "difference")


def _outcome(results: CohortResults, contrast: Row) -> Cell:
    of_other = verdict(results, contrast)
    if of_other is WORSE:
        return Cell(pgettext("of a claim", "held"), tone="good")
    if of_other is BETTER:
        return Cell(pgettext("of a claim", "the reverse held"), tone="bad")
    if of_other is WITHIN_NOISE:
        return Cell(pgettext("of a claim", "did not hold"), tone="muted")
    return of_other.cell
