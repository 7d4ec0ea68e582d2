"""A column of allergies, where a bare name is an allergen."""

from .allergens import without_allergens
from .finding import Finding, Reading
from .lexicon import compiled

_NONE_KNOWN = compiled(r"n\.?k\.?[dfm]?\.?a\.?|(?:none|nil)(?: known)?")
_REACTION = compiled(r"(?<=..) ?(?:\(.*| - .*| causes? .*)")


def as_allergens(listed: Reading) -> Reading:
    """From the column's reading as a list of diagnoses, which keeps every name whole."""
    findings = [
        Finding(name, one.status)
        for one in listed.findings
        if not _NONE_KNOWN.fullmatch(one.name)
        for name in without_allergens(one.name)[1] or [_REACTION.sub("", one.name)]
    ]
    return Reading(findings, listed.unread, [one.name for one in findings])
