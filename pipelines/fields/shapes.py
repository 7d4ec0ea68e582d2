"""Whether words that no list holds have the shape of a finding, or of a person's name."""

import re
from functools import cache

from ..terms.built_in import spellings, word_lists
from .names import HAN
from .words import NOT_CLINICAL, Word

LONGEST_CHINESE = 9
"""In characters."""
LONGEST_ENGLISH = 4
"""In words."""

_SHORT_CHINESE = re.compile(f"{HAN}{{2,{LONGEST_CHINESE}}}")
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
_BODY = frozenset({"sites", "functions"})
_COMMON_SURNAMES = 100
"""The list opens with these. Many of the rest are everyday words too."""
_NEVER = NOT_CLINICAL | {"relatives"}


def is_chinese_finding(text: str, words: list[Word], *, is_announced: bool = False) -> bool:
    """A short clause with a character of complaint, or one that says something of the body."""
    if not _SHORT_CHINESE.fullmatch(text) or any(word.roles & _NEVER for word in words):
        return False
    if _holds(text, "telling_characters"):
        return True
    if len(words) == 3 and "functions" in words[0].roles and "not" in words[1].roles:
        return True  # 月经未至
    if not may_be_chinese_finding(text, words):
        return (
            len(text) > 2
            and text.endswith(_endings())
            and not is_chinese_name(text)
            and not _holds(text, "narrative_characters")
        )
    return is_announced or (_holds(text, "body_characters") and _holds(text, "hinting_characters"))


def may_be_chinese_finding(text: str, words: list[Word]) -> bool:
    """A weaker shape, which is enough among other findings or in many patients' notes."""
    if not _SHORT_CHINESE.fullmatch(text) or any(word.roles & _NEVER for word in words):
        return False
    if all("subject" in word.roles for word in words) or text[0] in "如似" or text[-1] in "不色样状":
        return False
    is_of_the_body = _holds(text, "body_characters") or _is_of_the_body(words)
    # A colour or a mood alone is common in given names
    is_clinical = (
        is_of_the_body
        or _holds(text, "telling_characters")
        or (len(text) > 3 and _holds(text, "hinting_characters"))
    )
    return is_clinical and not _holds(text, "narrative_characters") and not is_chinese_name(text)


def is_english_finding(text: str, words: list[Word], *, is_announced: bool) -> bool:
    """A few words that end as a finding does, or that `denies` or `complains of` announces."""
    last = words[-1]
    never = _NEVER - {"number"} if words[0].text.isalpha() else _NEVER  # vitamin B12 deficiency
    if len(words) > LONGEST_ENGLISH or any(word.roles & never for word in words):
        return False
    if "heads" in last.roles:
        return len(words) > 1 or (is_announced and last.text not in ("changes", "process"))
    if is_announced and len(words) > 1 and last.roles & {"subject", "states", "changes"}:
        return "unknown" in words[0].roles and not has_english_name(text)
    if "unknown" not in last.roles or len(last.text) < 3 or has_english_name(text):
        return False
    if len(last.text) > 5 and last.text.endswith(_endings()):
        return True
    return (
        is_announced
        and not text.istitle()
        and not last.text.endswith(("ed", "ly", "ectomy", "otomy", "plasty", "scopy"))
    )


def is_chinese_name(text: str) -> bool:
    """A surname with one or two characters, none of which is a complaint."""
    is_double = text.startswith(_DOUBLE_SURNAMES)
    has_surname = is_double or text[0] in _characters("surnames")
    return has_surname and len(text) <= 3 + is_double and not _holds(text, "telling_characters")


def without_a_name(words: list[Word]) -> list[Word]:
    """The words without the person that they open with, as in 李明耳朵嗡嗡响."""
    common = word_lists()["surnames"][:_COMMON_SURNAMES]
    if len(words) < 2 or "unknown" not in words[0].roles or words[0].text[0] not in common:
        return words
    for end in range(min(len(words) - 1, 3), 0, -1):
        name = "".join(word.text for word in words[:end])
        opens_a_finding = words[end].roles & {"subject", "states"} or len(name) == 3
        if len(name) > 1 and is_chinese_name(name) and opens_a_finding and not _is_of_the_body(words[1:end]):
            return words[end:]
    return words


def _is_of_the_body(words: list[Word]) -> bool:
    return any(word.roles & _BODY for word in words)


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
