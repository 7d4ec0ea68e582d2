"""An earlier formula that is named by its date or its visit: 1月8日方, 初诊方, same as visit 2."""

from typing import NamedTuple

from ..lexicon import compiled

_DIGITS = "一二三四五六七八九"
_COUNT = rf"(?:\d{{1,2}}|[{_DIGITS}]?十[{_DIGITS}]?|[{_DIGITS}])"
_IN_WORDS = rf"(?:\d{{2,4}}年)?(?:{_COUNT}月{_COUNT}[日号]?|{_COUNT}日)"
_ISO = r"\d{4}[./-]\d{1,2}[./-]\d{1,2}"
_IN_FIGURES = rf"(?:{_ISO}|(?:\d\d[./-])?\d{{1,2}}[./-]\d{{1,2}}|(?:19|20)\d{{6}})日?"
_VISIT = rf"(?:[初首]|第?{_COUNT})(?:次就?诊|[诊次])"
_ORDINALS = {"initial": 1, "first": 1, "second": 2, "third": 3, "初": 1, "首": 1}

CITATION = (
    rf"(?<![\d.])(?:{_IN_WORDS}|{_IN_FIGURES}|{_VISIT})(?:[的之原处]|中药){{0,2}}方(?!案|法)"
    rf"|同(?:{_IN_WORDS}|{_ISO}|(?:[初首]|{_COUNT})诊)(?:处?方)?"
    r"|\b(?:same as|as (?:at|on|per|in)|(?:repeat|resume) (?:\w+ ){0,2}from)(?: at| on)? "
    rf"(?:visit \d{{1,2}}|(?:the )?(?:initial|first|second|third) visit|{_ISO})"
)
_CITATION = compiled(CITATION)
_MAY_CITE = compiled(r"[方诊](?<![上前守].)|同(?![前上])|visit|\d[./-]\d")  # a quick look before the slow one
_NUMBERS = compiled(rf"\d{{4}}|{_COUNT}|{'|'.join(_ORDINALS)}")
_NAMES_VISIT = compiled("[诊次]|visit")


class Citation(NamedTuple):
    """A date, of which the year and month may be left out, or else a visit's number."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    visit: int | None = None


def find_citation(text: str) -> Citation | None:
    if not (_MAY_CITE.search(text) and (cited := _CITATION.search(text))):
        return None
    words = cited[0]
    if compact := compiled(r"(\d{4})(\d\d)(\d\d)").search(words):
        words = "-".join(compact.groups())
    numbers = [_number(word) for word in _NUMBERS.findall(words)]
    if _NAMES_VISIT.search(words):
        return Citation(visit=numbers[0])
    year, month, day = [None, None, *numbers][-3:]
    return Citation(year, month, day)


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    tens, ten, ones = word.rpartition("十")
    return _ORDINALS.get(word.lower()) or (10 * (_digit(tens) or 1) if ten else 0) + _digit(ones)


def _digit(numeral: str) -> int:
    return _DIGITS.index(numeral) + 1 if numeral else 0
