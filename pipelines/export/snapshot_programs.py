"""Which export gives another program a fair history, and what to say of scores that may not have had one.

RE-GCN and its relatives take the lines of train.txt and then valid.txt as the history of test.txt, whatever
their times. RE-Net goes by time, but follows only the subjects of train.txt.
"""

from ...schemas.errors import UserError
from ...schemas.language import gettext
from ...schemas.study.external_scores import ScoreFile
from ...schemas.study.models.rivals import rival_of
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import ALL, cohort_title, kind_of

FOR_SCORING = "-for-scoring"
"""The suffix of the folder from which a snapshot program scores test."""

_READS_BY_PLACE = ("RE-GCN", "RETIA", "TiRGN", "CEN", "DaeMon")


def require_scoring_folder(entry: ScoreFile) -> None:
    """Refuse scores that are said to be from a folder which is never written."""
    if entry.for_scoring and kind_of(entry.cohort) == ALL:
        raise UserError(
            f"'external_scores' of {entry.model}: {cohort_title(ALL)} has no folder for scoring, since its "
            "test patients are not in train.txt. Use a numbered cohort, or remove 'for_scoring'."
        )


def is_in_doubt(entry: ScoreFile) -> bool:
    """Whether its test history may have been unfair. A file does not show that, so the name is the guide."""
    rival, kind = rival_of(entry.model), kind_of(entry.cohort)
    if kind == ALL:
        return rival in (*_READS_BY_PLACE, "RE-Net")
    return kind == "numbered" and rival in _READS_BY_PLACE and not entry.for_scoring


def doubt_about(run: RunKey) -> str:
    """What a reader is told of a run that is in doubt."""
    if kind_of(run.cohort) == ALL:
        return gettext(
            "{model} may have had an unfair test history on {cohort}, and so score too low: a program of "
            "that name misses the test patients' earlier visits. Compare it on a numbered cohort.",
            model=run.model,
            cohort=cohort_title(run.cohort),
        )
    return gettext(
        "{model} may have had an unfair test history on {cohort}, and so score too low: a program of that "
        "name takes other patients' visits as the latest. Score test in exports/text/{folder}, and add "
        "'for_scoring: true' to its 'external_scores'.",
        model=run.model,
        cohort=cohort_title(run.cohort),
        folder=cohort_title(run.cohort) + FOR_SCORING,
    )
