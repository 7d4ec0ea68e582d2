"""The rule for everything that can be passed on: a rare entity could point to a patient, so has no name."""

import re

FEWEST_PATIENTS_TO_NAME = 11
UNNAMED = f"(not named: under {FEWEST_PATIENTS_TO_NAME} patients)"
A_DATE = r"(19|2[01])\d\d[-_/.年]\d\d?[-_/.月]\d|\d[-_/.]\d\d?[-_/.](19|2[01])\d\d"
"""A column of dates that is mapped by mistake gives names that many patients share."""


def may_be_named(name: str, patients: int) -> bool:
    """For a name that this many distinct patients have. The audit's SQL has a macro that does the same."""
    return patients >= FEWEST_PATIENTS_TO_NAME and not re.search(A_DATE, name)
