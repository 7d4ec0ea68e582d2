"""Whether words that no list holds have the shape of a finding, or of a person's name."""

import re
from functools import cache

from ..terms.built_in import spellings, word_lists
from .glossary import Word
from .names import HAN

LONGEST_CHINESE = 8
"""In characters."""
LONGEST_ENGLISH = 4
"""In words."""

NOT_CLINICAL = frozenset({"care", "people", "names", "number", "rejected"})
BODY = frozenset({"sites", "functions"})
_ALL_CHINESE = re.compile(f"{HAN}+")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+,? (?:[A-Z]\.? )?[A-Z][a-z]+")
_DOUBLE_SURNAMES = (
    "欧阳",
    "司马",
    "上官",
    "诸葛",
    "东方",
    "皇甫",
    "尉迟",
    "公孙",
    "慕容",
    "司徒",
    "夏侯",
    "令狐",
)


def is_chinese_finding(text: str, words: list[Word], *, denied: bool) -> bool:
    """A short clause with a character of complaint, or one that says something of the body."""
    if not 2 <= len(text) <= LONGEST_CHINESE or not _ALL_CHINESE.fullmatch(text):
        return False
    if any(word.roles & NOT_CLINICAL for word in words):
        return False
    if _holds(text, "telling_characters"):
        return True
    if len(text) > 2 and text.endswith(_endings()):
        return not is_chinese_name(text)
    of_the_body = _holds(text, "body_characters") and not is_chinese_name(text)
    return of_the_body and (denied or _holds(text, "hinting_characters"))


def is_english_finding(words: list[Word], *, denied: bool) -> bool:
    """A few words that end as a finding does, or that a denial is about."""
    if len(words) > LONGEST_ENGLISH or any(word.roles & NOT_CLINICAL for word in words):
        return False
    last = words[-1]
    if "heads" in last.roles:
        return len(words) > 1
    if "unknown" not in last.roles or len(last.text) < 3:
        return False
    return denied or (len(last.text) > 5 and last.text.endswith(_endings()))


def is_chinese_name(text: str) -> bool:
    """A surname with one or two characters, none of which is a complaint."""
    given = text[2:] if text.startswith(_DOUBLE_SURNAMES) else text[1:]
    has_surname = text.startswith(_DOUBLE_SURNAMES) or text[0] in _characters("surnames")
    return has_surname and len(given) <= 2 and not _holds(text, "telling_characters")


def has_english_name(text: str) -> bool:
    return bool(_CAPITALISED.search(text))


def _holds(text: str, characters: str) -> bool:
    return not _characters(characters).isdisjoint(text)


@cache
def _characters(role: str) -> frozenset[str]:
    return frozenset(word_lists()[role])


@cache
def _endings() -> tuple[str, ...]:
    return tuple(ending for ending, _ in spellings(word_lists()["telling_endings"]))
