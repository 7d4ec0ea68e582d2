"""Reference ranges, and where a measured value lies against one."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

from .lexicon import compiled
from .names import fold, tidy
from .values import read_number

NUMBER = r"[-+−]?(?:\d{1,12}(?:[.,]\d{1,20}){0,3}|\.\d{1,20})(?:e[-+]\d{1,3})?"
AMOUNT = rf"(?:1: ?\d{{1,6}}|{NUMBER})"
"""A number or a titre."""
COMPARISON = r"(?:[<>]=?|[≤≥≦≧]|小于|大于|less than|greater than|up to)"
DASH = r"(?:--|[-~–—〜至]|to)"

_BETWEEN = compiled(rf"({AMOUNT}) ?%? ?{DASH} ?({AMOUNT})")
_BEYOND = compiled(rf"({COMPARISON}) ?({AMOUNT})")
_FEMALE, _MALE = r"女|♀|\b(?:f|females?|women)", r"男|♂|\b(?:m|males?|men)"
_SEX = rf"(?:成年?人?|adult )?(?:(?P<female>{_FEMALE})|{_MALE})[性子]?"
_FOR_ONE_SEX = compiled(
    rf"{_SEX} ?:? ?(?P<range>{AMOUNT} ?%? ?{DASH} ?{AMOUNT}|{COMPARISON} ?{AMOUNT})"
    r"(?: ?(?:[a-zμ]{1,5}/[a-zμ]{1,2}\b|%))?"
)
_BETWEEN_SEXES = re.compile(r"[ ,;/|、]{0,3}")
_DECIMAL_COMMA = re.compile(r"(?<!\d)0,\d|\d,\d{1,2}(?!\d)")


class Range(NamedTuple):
    """An interval that includes both its ends. A value such as `<0.01` is a range too."""

    low: float
    high: float

    def level(self, value: "Range") -> str | None:
        """High, low or normal; None where the value may lie on either side of an end."""
        if value.low > self.high:
            return "high"
        if value.high < self.low:
            return "low"
        above_low = value.low >= self.low or (self.low == 0 and value.low == -math.inf)
        return "normal" if above_low and value.high <= self.high else None


def range_text(low: str, high: str) -> str:
    """The range of a row that has a column for each end, either of which may be empty."""
    low, high = low.strip(), high.strip()
    return f"{low}~{high}" if low and high else f">={low}" if low else f"<={high}" if high else ""


def by_sex(text: str) -> dict[str, str]:
    """The text as it holds for "F" and for "M", if it has ranges such as `男:130-175;女:115-150`."""
    if not _FOR_ONE_SEX.search(text) and text.isascii():
        return {}
    text = tidy(text)
    pieces: dict[str, list[str]] = {"F": [], "M": []}
    end = 0
    for one, other in pairwise(_FOR_ONE_SEX.finditer(text)):
        is_pair = bool(one["female"]) != bool(other["female"]) and one.start() >= end
        if is_pair and _BETWEEN_SEXES.fullmatch(text, one.end(), other.start()):
            for own in (one, other):
                pieces["F" if own["female"] else "M"] += [text[end : one.start()], " ", own["range"]]
            end = other.end()
    return {sex: "".join([*own, text[end:]]).replace("( ", "(") for sex, own in pieces.items() if own}


def read_range(text: str) -> Range | None:
    """The one range in the text, or None if it has none or several."""
    text = fold(text)
    commas = has_decimal_comma(text)
    between, beyond = _BETWEEN.findall(text), _BEYOND.findall(text)
    if len(between) + len(beyond) != 1:
        return None
    if beyond:
        return read_value(beyond[0][0], beyond[0][1], commas)
    low, high = (_amount(end, commas) for end in between[0])
    return Range(low, high) if low is not None and high is not None and low <= high else None


def read_value(comparison: str, amount: str, decimal_comma: bool) -> Range | None:
    if (value := _amount(amount, decimal_comma)) is None:
        return None
    if not comparison:
        return Range(value, value)
    comparison = fold(comparison)
    inclusive = comparison.endswith(("=", "≤", "≥", "≦", "≧", "up to"))
    if comparison.startswith(("<", "≤", "≦", "小", "less", "up")):
        return Range(-math.inf, value if inclusive else math.nextafter(value, -math.inf))
    return Range(value if inclusive else math.nextafter(value, math.inf), math.inf)


def has_decimal_comma(text: str) -> bool:
    return bool(_DECIMAL_COMMA.search(text))


def _amount(text: str, decimal_comma: bool) -> float | None:
    """The number in an amount. A titre counts as its dilution, so that 1:160 is above 1:40."""
    return read_number(text.removeprefix("1:"), decimal_comma)
