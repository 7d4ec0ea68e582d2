"""Which export gives another program a fair history, and refusing the scores that cannot have had one.

RE-GCN and its relatives take the lines of train.txt and then valid.txt as the history of test.txt, whatever
their times. RE-Net goes by time, but follows only the subjects of train.txt.
"""

import re

from ...schemas.errors import UserError
from ...schemas.study.external_scores import ScoreFile
from ...schemas.tables.splits import ALL, cohort_title, kind_of

FOR_SCORING = "-for-scoring"
"""The suffix of the folder from which a snapshot program scores test."""

_READS_BY_PLACE = re.compile(r"(re[-_.]?gcn|retia|tirgn|cen|daemon)(?![a-z])")
_RE_NET = re.compile(r"re[-_.]?net(?![a-z])")


def require_fair_history(entry: ScoreFile) -> None:
    """Refuse a snapshot program's scores, unless they are from the folder for scoring.

    A file does not show what its program read, so the program is told by the model's name.
    """
    about, title = f"'external_scores' of {entry.model}", cohort_title(entry.cohort)
    reads_by_place, kind = _READS_BY_PLACE.match(entry.model), kind_of(entry.cohort)
    if kind == ALL and (reads_by_place or _RE_NET.match(entry.model) or entry.for_scoring):
        raise UserError(
            f"{about}: {title} cannot give that program a fair history. Its test patients are not in "
            "train.txt, and their visit numbers overlap it. Use a numbered cohort, or remove the entry."
        )
    if kind == "numbered" and reads_by_place and not entry.for_scoring:
        raise UserError(
            f"{about}: in {title}/ that program takes valid.txt as the latest history, which holds no test "
            f"patient. Score test in {title}{FOR_SCORING}/ with the same weights, and then add "
            "'for_scoring: true' to the entry."
        )
