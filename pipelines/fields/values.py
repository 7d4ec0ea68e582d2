"""Numbers, sex and age, as people write them."""

import math
import re
from typing import Literal

from .names import fold

_DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?")
_GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_GROUPED_OTHERWISE = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:[ ']\d{3})+(?:[.,]\d+)?)")

_FEMALE = {"f", "female", "woman", "w", "girl", "女", "女性", "♀", "2", "8532"}
_MALE = {"m", "male", "man", "boy", "男", "男性", "♂", "1", "8507"}

_UNITS_A_YEAR = {
    "周岁|岁|歲|年|years?|yrs?|y/?o|y": 1.0,
    "个月|月龄|月|months?|mos?": 12.0,
    "周|weeks?|wks?|w": 365.25 / 7,
    "天|日|days?|d": 365.25,
}
_AMOUNT = r"\d{1,4}(?:[.,]\d{1,20})?"
_AGE_PART = re.compile(
    rf"({_AMOUNT})[ -]?(?:{'|'.join(f'({unit})' for unit in _UNITS_A_YEAR)})?[ ,零又]{{0,2}}"
)
_AGE_BAND = re.compile(rf"[\[(]?({_AMOUNT}) ?(?:[-~–,]|to) ?({_AMOUNT})[\])]? ?(?:岁|years?)?")
_AROUND_AGE = re.compile(
    r"^(?:aged?:? ?|[>≥]=? ?)|(?:\+|[ -]old| (?:or|and) (?:older|over|above)|及?以上|余|半)$"
)
_OVER_YEARS = re.compile(
    r"(?:aged? ?)?(?:>|over|above|older than|大于|超过) ?(\d{1,3}) ?(?:周?岁|y[a-z/ ]*)?"
)


def read_number(text: str, decimal_comma: bool = False) -> float | None:
    """`11,2` is 11.2. `1,234` could be either, and is 1234 unless `decimal_comma` says otherwise."""
    number = fold(text).replace("−", "-")
    if _GROUPED_BY_COMMAS.fullmatch(number) and not decimal_comma:
        number = number.replace(",", "")
    elif _GROUPED_OTHERWISE.fullmatch(number):
        number = re.sub("[ '.]" if "," in number else "[ ']", "", number)
    number = number.replace(",", ".")
    return float(number) if _DECIMAL.fullmatch(number) and math.isfinite(float(number)) else None


def read_sex(text: str) -> Literal["F", "M"] | None:
    """Words, the codes 1 and 2 of ISO 5218 and GB/T 2261.1, and OMOP's two concepts."""
    word = fold(text).removesuffix(".0")
    return "F" if word in _FEMALE else "M" if word in _MALE else None


def read_age(text: str) -> float | None:
    """Years. A band, such as `[70-80)`, gives its lower end, and that of `>89` is 90."""
    if over := _OVER_YEARS.fullmatch(fold(text)):
        return int(over[1]) + 1
    age = _AROUND_AGE.sub("", fold(text))
    if (years := read_number(age)) is not None:
        return years if years >= 0 else None
    if band := _AGE_BAND.fullmatch(age):
        return read_number(band[1])
    parts = list(_AGE_PART.finditer(age))
    if not parts or _AGE_PART.sub("", age) or not all(any(part.groups()[1:]) for part in parts):
        return None
    return sum(
        float(part[1].replace(",", ".")) / per_year
        for part in parts
        for unit, per_year in zip(part.groups()[1:], _UNITS_A_YEAR.values(), strict=True)
        if unit
    )
