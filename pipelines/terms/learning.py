"""Terms learned from the records: phrases that recur across patients."""

import re
from collections.abc import Mapping
from functools import cache

from ...schemas.cues import Cues
from ..fields.glossary import Glossary
from ..fields.shapes import LONGEST_ENGLISH, may_be_chinese_finding
from .built_in import built_in_vocabulary
from .vocabulary import Term

FEWEST_PATIENTS = 3

_ENGLISH = re.compile(rf"[a-z]{{3,}}(?:[ -][a-z]{{2,}}){{0,{LONGEST_ENGLISH - 1}}}")
_VERB_OR_ADVERB = re.compile(r"(?:ed|ly)\b")
_IN_AN_ENGLISH_TERM = frozenset({"unknown", "sites", "sides", "functions", "states", "changes", "heads"})
_NEVER = frozenset({"care", "people", "names", "times", "span", "relatives", "headings"})


def learn_terms(patients_by_phrase: Mapping[str, int]) -> list[Term]:
    """The terms among the phrases that a first reading left unread."""
    recurring = sorted(
        phrase for phrase, patients in patients_by_phrase.items() if patients >= FEWEST_PATIENTS
    )
    return [Term(phrase, phrase, "finding", "learned") for phrase in recurring if _may_be_a_finding(phrase)]


def _may_be_a_finding(phrase: str) -> bool:
    """Whether it is short, says something that no list does, and is not about care, time or people."""
    words = _glossary().words(phrase)
    if any(word.roles & _NEVER for word in words) or not any("unknown" in word.roles for word in words):
        return False
    if not phrase.isascii():
        return may_be_chinese_finding(phrase, words)
    is_a_noun = _ENGLISH.fullmatch(phrase) and not _VERB_OR_ADVERB.search(phrase)
    is_a_medicine = phrase in _medicines()
    return bool(is_a_noun) and all(word.roles & _IN_AN_ENGLISH_TERM for word in words) and not is_a_medicine


@cache
def _glossary() -> Glossary:
    return Glossary(Cues(), built_in_vocabulary())


@cache
def _medicines() -> frozenset[str]:
    return frozenset(built_in_vocabulary().of_kind("medicine"))
