"""Terms learned from the records: phrases that recur across patients."""

import re
from collections.abc import Mapping
from functools import cache

from ...schemas.cues import Cues
from ..fields.glossary import Glossary
from ..fields.names import HAN
from ..fields.shapes import LONGEST_CHINESE, LONGEST_ENGLISH, is_chinese_name
from .built_in import built_in_vocabulary
from .vocabulary import Term

FEWEST_PATIENTS = 3

_WELL_FORMED = re.compile(
    rf"{HAN}{{2,{LONGEST_CHINESE}}}|[a-z]{{3,}}(?:[ -][a-z]{{2,}}){{0,{LONGEST_ENGLISH - 1}}}"
)
_PARTS_OF_A_FINDING = frozenset(
    {"unknown", "sites", "sides", "site_endings", "functions", "states", "changes", "heads", "not", "degrees"}
)
_NEVER = frozenset({"care", "people", "names", "times", "span", "relatives", "headings"})


def learn_terms(patients_by_phrase: Mapping[str, int]) -> list[Term]:
    """The terms among the phrases that a first reading left unread."""
    recurring = sorted(
        phrase for phrase, patients in patients_by_phrase.items() if patients >= FEWEST_PATIENTS
    )
    return [Term(phrase, phrase, "finding", "learned") for phrase in recurring if _may_be_a_finding(phrase)]


def _may_be_a_finding(phrase: str) -> bool:
    """Whether it is short, says something that no list does, and is not about care, time or people."""
    if not _WELL_FORMED.fullmatch(phrase) or is_chinese_name(phrase):
        return False
    words = _glossary().words(phrase)
    if any(word.roles & _NEVER for word in words) or not any("unknown" in word.roles for word in words):
        return False
    # A single character of any role may be part of another word
    return all(word.roles & _PARTS_OF_A_FINDING or len(word.text) == 1 for word in words)


@cache
def _glossary() -> Glossary:
    return Glossary(Cues(), built_in_vocabulary())
