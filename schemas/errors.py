"""The one error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A plain message that names the cause and the fix.

    It reaches the console and Dagster's stores, so it may name a file, row, column or study key, and never
    a patient's value. Libraries quote cells in their own errors: raise this `from None`.
    """


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, to append to a message; empty if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
