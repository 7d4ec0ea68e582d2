"""A lab result as indicator plus level: `WBC 11.2 (3.5-9.5)` is `WBC: high`."""

import re
from functools import lru_cache

from ...schemas.cues import Cues
from ...schemas.errors import UserError
from .failed_tests import has_failed, is_failed_phrase, may_have_failed
from .finding import Finding, described
from .lexicon import REMEMBERED, any_of, compiled
from .names import HAN, fold, tidy
from .ranges import AMOUNT, COMPARISON, DASH, Range, has_decimal_comma, read_range, read_value
from .splitting import COMMA, FULL_STOP, Splitter, prose
from .values import read_number

UNGRADED = "measured"
"""The level of a number that has neither a range nor a flag."""

_DASHES = ("-", "—", "−")
_SIGNS = r"\+-|\+/-|±|\+{1,4}|[1-4]\+|[-—−]"
_POWER = r"(?:[x×*] ?)?10[\^*e~]?\d{1,2}"
_WITH_SLASH = r"(?:[a-zμ]{1,6}|个|次|毫?克|毫摩尔)?(?:/(?:(?:100|24|1\.73)?[a-zμ]{1,5}[23]?|升|分)){1,2}"
_RANGE = rf"(?:{AMOUNT} ?%? ?{DASH} ?{AMOUNT}|{COMPARISON} ?{AMOUNT})"
_RANGE_LABEL = (
    r"(?:参考(?:值|范围|区间)?|正常(?:值|范围)?|ref(?:erence)?\.?(?: range)?|normal(?: range)?|nr)[: ]{0,2}"
)
_phrases = Splitter(f"{COMMA}|{FULL_STOP}|、")
_COMMA_BEFORE_RANGE = compiled(rf"[,;] ?(?={_RANGE_LABEL}{_RANGE})")
# A value follows a separator or Chinese. After a letter, as in WBC11.2, it must show that it is not CA125.
_VALUE_START = (
    rf"(?:(?<=[ :=])|(?<={HAN})|(?<=\))|(?=[<>≤≥])|(?<=[a-z])(?=\d+\.\d|\d+[a-zμ]{{1,4}}/|\d+ ?\([\d<>]))"
    r"(?!(?:(?<=ca )|(?<=抗原))(?:125|199|153|724|242|50)(?![\d.]))"
)
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_ROUGHLY = compiled(r"^(?:about|approx\.?|ca\.|[~≈=约]) ?")
_OTHER_UNIT = compiled(r"(?<=\d) ?[a-zμ°*][a-zμ°*/^\d ]{0,15}$")
_LINKING_WORDS = compiled(r"(?:[ :=]|[为约]|\b(?:is|was|of|about)){1,4}$")

_SAME_GRADE = {
    **dict.fromkeys(("-", "—", "−", "阴性", "neg"), "negative"),
    **dict.fromkeys(("+", "1+", "阳性", "pos"), "positive"),
    **dict.fromkeys(("+-", "+/-"), "±"),
    **{f"{count}+": "+" * count for count in (2, 3, 4)},
}

_TYPED_MARKS = str.maketrans("’‘ʼ‐‑–", "'''---")
"""A word processor curls an apostrophe and lengthens a hyphen as one types."""


def entity_key(name: str) -> str:
    """What two names share if they are one entity: the folded name, with `Hp: -` and `Hp: 阴性` alike."""
    item, mark, grade = fold(name).translate(_TYPED_MARKS).rpartition(": ")
    return item + mark + (_SAME_GRADE.get(grade, grade) if mark else grade)


class LabReader:
    """Grades results, whether they stand in columns or in running text."""

    def __init__(self, cues: Cues, reference_ranges: dict[str, str]) -> None:
        self._ranges = {fold(name): _study_range(name, text) for name, text in reference_ranges.items()}
        self._empty = set(cues.empty)
        levels = {"high": cues.high, "low": cues.low, "normal": cues.normal}
        self._levels = {word: level for level, words in levels.items() for word in words}
        flag = any_of(self._levels)
        unit = rf"(?:{_POWER} ?)?(?:{_WITH_SLASH}|{any_of(cues.lab_units)})"
        measured = (
            rf"(?P<comparison>{COMPARISON})? ?(?![1-4]\+)(?P<amount>{AMOUNT})(?: ?(?:{unit}|{_POWER}))?"
        )
        stated = rf"[(\[]?(?P<stated>{any_of(cues.results, self._levels)}|{_SIGNS})[)\]]?"
        remarks = (
            rf"(?: ?[(\[]?(?P<flag>{flag}|{any_of(cues.results)}|{_SIGNS})[)\]]?(?![:\d]| ?{_RANGE}\)))?"
            rf"(?: ?[(\[](?:{_RANGE_LABEL})?(?P<range>[^()\[\]]{{1,60}})[)\]]"
            rf"| ?(?:{_RANGE_LABEL}|(?<= ))(?P<bare_range>{_RANGE}))?(?: ?{unit})?"
            rf"(?: ?[(\[]?(?P<late_flag>{flag})[)\]]?)?"
        )
        self._cell = compiled(f"(?:{measured}|{stated}){remarks}")
        self._in_text = compiled(
            rf"(?:{_VALUE_START}{measured}|(?![hln]\b){stated}){remarks}"
            rf"(?=$| (?![\d<>(+↑↓-])|(?:(?<=[a-z%)↑↓+性])|(?<=\.\d)|(?<=\.\d\d))(?={HAN}{{2}}))"
        )
        self._heading = compiled(f"^{any_of(cues.headings)} ?: ?(?=.*[^ ] ?[\\d(+阳阴↑↓])")
        self._level_first = compiled(f"({any_of(word for word in self._levels if len(word) > 2)}) (.+)")
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)
        self._read_range = lru_cache(REMEMBERED)(read_range)

    def read(self, text: str) -> list[Finding]:
        phrases = _phrases(_COMMA_BEFORE_RANGE.sub(" ", prose(text)))
        return [finding for phrase in phrases for finding in self._read_phrase(phrase)]

    def names_failed_test(self, text: str) -> bool:
        """Whether running text has a phrase that `read` drops for giving no result."""
        return may_have_failed(text) and any(map(is_failed_phrase, _phrases(prose(text))))

    def row(self, indicator: str, value: str, reference: str, flag: str) -> Finding | None:
        indicator, value = tidy(indicator), tidy(value)
        level = self._levels.get(fold(flag))
        if not indicator or (not level and (not value or fold(value) in self._empty)):
            return None
        # Where a number is expected, a dash is its absence and not "negative".
        if not level and (has_failed(indicator, value) or (value in _DASHES and self._read_range(reference))):
            return None
        if not level and (result := self._result_in(value)):
            level = self._level(indicator, result, _SPACE_IN_THOUSANDS.sub("", tidy(reference)))
        if level in (UNGRADED, "normal") and fold(flag) in ("abnormal", "异常", "a"):
            level = "abnormal"
        return described(indicator, level or value)

    def is_result(self, value: str) -> bool:
        return bool(self._result_in(tidy(value))) or has_failed("", value)

    def _result_in(self, value: str) -> re.Match[str] | None:
        value = _ROUGHLY.sub("", value)
        value = value if read_number(value) is None else _SPACE_IN_THOUSANDS.sub("", value)
        return self._cell.fullmatch(value) or self._cell.fullmatch(_OTHER_UNIT.sub("", value))

    def _phrase(self, phrase: str) -> list[Finding]:
        phrase = self._heading.sub("", phrase)
        findings, start, position = [], 0, 1
        while result := self._in_text.search(phrase, position):
            indicator = tidy(_LINKING_WORDS.sub("", phrase[start : result.start()]))
            if not any(map(str.isalpha, indicator)) or indicator.endswith(("不", "未见", "无", " not")):
                position = result.end()
                continue
            findings.append(described(indicator, self._level(indicator, result, "")))
            start = result.end()
            position = start + 1
        return findings + self._without_value(tidy(phrase[start:]))

    def _without_value(self, text: str) -> list[Finding]:
        if match := self._level_first.fullmatch(text):
            return [described(match[2], self._levels[fold(match[1])])]
        says_something = (
            any(letter.isalnum() or letter == "+" for letter in text) and fold(text) not in self._empty
        )
        return [Finding(text)] if says_something and not is_failed_phrase(text) else []

    def _level(self, indicator: str, result: re.Match[str], reference: str) -> str:
        """A result's level. What the lab states comes first, then the record's range, then the study's."""
        if stated := result["stated"] or result["flag"] or result["late_flag"]:
            return self._levels.get(fold(stated), stated)
        reference = result["range"] or result["bare_range"] or reference
        comparison, amount = result["comparison"] or "", result["amount"]
        normal = self._read_range(reference) or self._ranges.get(fold(indicator))
        value = read_value(comparison, amount, has_decimal_comma(reference))
        if normal and value and (level := normal.level(value)):
            return level
        return comparison + amount if comparison or ":" in amount else UNGRADED


def _study_range(indicator: str, text: str) -> Range:
    if not (normal := read_range(text)):
        raise UserError(f"'reference_ranges.{indicator}' is not a range. Write it as 3.5-9.5, <5 or '>=60'.")
    return normal
