"""Terms learned from the records: phrases that recur across patients."""

from collections.abc import Mapping

from .vocabulary import Term


def learn_terms(patients_by_phrase: Mapping[str, int]) -> list[Term]:
    """The terms among the phrases that a first reading left unread."""
    return []
