"""Findings in a short notation, so that a wording and its reading fit on one line of a test."""

from cgtkg.pipelines.fields import FieldRules
from cgtkg.schemas.cues import Wording

RULES = FieldRules(Wording())
_MARKS = {"present": "", "absent": "-", "suspected": "?", "family": "^", "past": "<", "allergy": "!"}


def brief(findings):
    """`-` is absent, `?` suspected, `^` a relative's, `<` past, `!` an allergy; `pulse/` is a part."""
    return " | ".join(
        _MARKS[one.status] + (f"{one.part}/" if one.part else "") + one.name for one in findings
    )


def cases(*tables):
    """Lines of `text => reading`; a long one goes on, indented, at the arrow."""
    lines = filter(None, "".join(tables).replace("\n    =>", " =>").splitlines())
    return [tuple(side.strip() for side in line.split("=>")) for line in lines]
