"""Phone numbers, Chinese resident ids, US social security numbers and e-mail addresses.

`\\b` finds no boundary between a Chinese character and a digit, so each pattern states its own.
Every repeat is bounded, which keeps the time linear in a cell's length.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

from .names import plain, without_markup

Identifier = Literal["phone", "resident_id", "ssn", "email"]

# Not a stretch of a longer number or of a hexadecimal key
_START = r"(?<![0-9])(?<![0-9][a-f])(?<![0-9][a-f]{2})"
_END = r"(?![0-9]|[a-f]{1,2}[0-9])"
_NO_FRACTION = r"(?!(?<=[0-9]\.)[0-9]{11})"
_NO_GROUP_BEFORE = r"(?<![0-9a-f]-)"
_NO_GROUP_AFTER = r"(?!-[0-9])"
_NO_DATE = r"(?!(?:19|20)[0-9]{2}-[01]?[0-9]-)"
_LABEL_END = r"(?:号码|号| number| no)?[ .:#是为]{0,3}"

_PHONE = "|".join(
    (
        r"(?:(?:\+|00)?86[- ]?)?1[3-9][0-9](?:[- .]?[0-9]{4}){2}",
        r"1[3-9][0-9]{2}[- ](?:[0-9]{3}[- ][0-9]{4}|[0-9]{4}[- ][0-9]{3})",
        rf"{_NO_GROUP_BEFORE}\(?0(?:10|2[0-9]|[3-9][0-9]{{2}})(?:\) ?|[- ])[2-9][0-9]{{2,3}}[- ]?[0-9]{{4}}",
        rf"{_NO_GROUP_BEFORE}(?:\+?1[-. ]?)?(?:\([2-9][0-9]{{2}}\)[- ]?|[2-9][0-9]{{2}}[-.])"
        rf"[0-9]{{3}}[-. ][0-9]{{4}}{_NO_GROUP_AFTER}",
        r"\+[1-9](?:[- ()]{0,2}[0-9]){9,14}",
    )
)
_PHONE_LABEL = "(?:电话|手机|座机|(?<![a-z])(?:tel|telephone|phone|mobile))"
_SSN = r"(?!000|666|9)[0-9]{3}(?P<gap>[- ])(?!00)[0-9]{2}(?P=gap)(?!0000)[0-9]{4}"
_SOURCES: list[tuple[Identifier, str]] = [
    ("resident_id", rf"{_START}[1-8][0-9]{{5}}[- ]?[0-9]{{8}}[- ]?[0-9]{{3}}[0-9x]{_END}"),
    ("resident_id", rf"身份证{_LABEL_END}[0-9]{{15,18}}x?"),
    ("phone", rf"{_START}{_NO_FRACTION}(?:{_PHONE}){_END}"),
    ("phone", rf"{_PHONE_LABEL}{_LABEL_END}{_NO_DATE}[0-9](?:[- ]?[0-9]){{6,12}}"),
    ("ssn", rf"{_START}{_NO_GROUP_BEFORE}{_SSN}{_END}{_NO_GROUP_AFTER}"),
    ("ssn", rf"(?:(?<![a-z])ssn|social security){_LABEL_END}[0-9]{{9}}{_END}"),
    ("email", r"(?<![a-z0-9._%+-])[a-z0-9._%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,5}(?![ap]m\b)[a-z]{2,24}"),
    ("email", rf"(?<=\w)@(?:[a-z0-9-]{{1,63}}\.){{1,5}}(?:com|cn|net|org|edu|gov){_END}"),
]
_PATTERNS = [(kind, re.compile(source, re.IGNORECASE)) for kind, source in _SOURCES]
_WORTH_A_LOOK = re.compile(r"@|[0-9](?:\W{0,2}[0-9]){6}")
_KEYS_AND_CODES = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:ndc|snomed|gtin|编码|条码)[ :#|]{0,2}[0-9]{6,18}",
    re.IGNORECASE,
)
_DASHES = re.compile("[‐‑‒–—−]")

# GB 11643: the first two digits of each province, and the check digit's weights
_PROVINCES = {*range(11, 16), *range(21, 24), *range(31, 38), *range(41, 47), *range(50, 55), *range(61, 66)}
_PROVINCES |= {71, 81, 82, 83}
_WEIGHTS = [pow(2, 17 - place, 11) for place in range(18)]


def find_identifier(text: str) -> Identifier | None:
    """The kind of an identifier anywhere in a cell of free text."""
    readings = dict.fromkeys((text, without_markup(text)))
    return next((kind for reading in readings for kind, _ in _identifiers(_evened(reading))), None)


def is_identifier(text: str) -> Identifier | None:
    """The kind of identifier that the whole cell is, for judging a column of keys or codes."""
    cell = _evened(text)
    return next((kind for kind, found in _identifiers(cell) if found == cell), None)


def _evened(text: str) -> str:
    return " ".join(_DASHES.sub("-", plain(text)).split())


def _identifiers(text: str) -> Iterator[tuple[Identifier, str]]:
    if _WORTH_A_LOOK.search(text):
        text = _KEYS_AND_CODES.sub("#", text)
        for kind, pattern in _PATTERNS:
            for match in pattern.finditer(text):
                is_labelled = not match[0][0].isdigit()
                if kind != "resident_id" or is_labelled or _is_resident_id(re.sub("[- ]", "", match[0])):
                    yield kind, match[0]


def _is_resident_id(number: str) -> bool:
    try:
        born = date(int(number[6:10]), int(number[10:12]), int(number[12:14]))
    except ValueError:
        return False
    digits = [10 if digit in "xX" else int(digit) for digit in number]
    checks_out = sum(digit * weight for digit, weight in zip(digits, _WEIGHTS, strict=True)) % 11 == 1
    return checks_out and int(number[:2]) in _PROVINCES and 1900 <= born.year <= date.today().year
