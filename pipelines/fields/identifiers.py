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
_ITEM_NUMBER = r"(?<![0-9.])[1-9]\."
_NO_GROUP_BEFORE = r"(?<![0-9a-f]-)"
_NO_GROUP_AFTER = r"(?!-[0-9])"
_NO_DATE = r"(?!(?:19|20)[0-9]{2}[-.][01]?[0-9][-.])"
_LABEL_END = r"(?:号码|号| ?number| ?no)?(?: ?\([^()0-9]{1,12}\))?(?: is| at| on)?[- .:=#(是为]{0,4}"

_MOBILE = r"1[3-9][0-9]{9}"
_AREA_CODE = r"(?:10|2[0-9]|[3-9][0-9]{2})"
# Without a gap a landline looks like a drug's NDC, so its area code must be in a block that is in use.
_LANDLINE = r"0(?:10|2[0-9]|(?:3[13-9]|4[1-8]|5[1-9]|6[369]|8[1-357-9]|[79][0-9])[0-9])[2-9][0-9]{6,7}"
# A mobile number in any other groups. The two sides of a dash may be a range, and short groups are readings.
_GROUPS = ((3, 3, 5), (3, 5, 3), (5, 3, 3), (3, 4, 4), (1,) * 11)
_REGROUPED = "|".join(
    gap.join(f"[0-9]{{{digits}}}" for digits in groups)
    for gap in (" ", "-", r"\.", "[/_·]", " - ")
    for groups in (*_GROUPS, *(((4, 7), (5, 6), (6, 5), (8, 3)) if gap == " " else ()))
)
_PHONE = "|".join(
    (
        r"(?:(?:\+|00)?86[- ]?|0)?1[3-9][0-9](?:[- .]?[0-9]{4}){2}",
        r"1[3-9][0-9]{2}[- ](?:[0-9]{3}[- ][0-9]{4}|[0-9]{4}[- ][0-9]{3})",
        rf"(?=1[- ]?[3-9])(?:{_REGROUPED})",
        rf"{_NO_GROUP_BEFORE}{_LANDLINE}",
        rf"{_NO_GROUP_BEFORE}\(?0{_AREA_CODE}(?:\)[- ]?| ?- ?|[ /])[2-9][0-9]{{2,3}}[- ]?[0-9]{{4}}",
        rf"{_NO_GROUP_BEFORE}(?:\+?1[-. ]?)?(?:\([2-9][0-9]{{2}}\)[- ]?|[2-9][0-9]{{2}}[-.])"
        rf"[0-9]{{3}}[-. ][0-9]{{4}}{_NO_GROUP_AFTER}",
        rf"(?:\+?1 ?)?\([2-9][0-9]{{2}}\)[- ]?[2-9][0-9]{{6}}{_NO_GROUP_AFTER}",
        # Round numbers in these groups are doses: 250 500 1000.
        rf"(?:1 )?[2-9][0-9]{{2}}[ /](?![0-9]{{2}}0.[0-9]{{3}}0)[2-9][0-9]{{2}}"
        rf"[- ][0-9]{{4}}{_NO_GROUP_AFTER}",
        rf"{_NO_GROUP_BEFORE}07[1-9][0-9]{{2}}(?:[- ][0-9]{{6}}| [0-9]{{3}} [0-9]{{3}})",  # a British mobile
        r"\+[1-9](?:[- .()]{0,2}[0-9]){9,14}",
    )
)
_PHONE_LABEL = (
    "(?:电话|電話|手机|手機|座机|固话|传真|致电|拨打|联系方式|联系|联络|聯繫|聯絡"
    "|(?<![a-z])(?:tel|telephone|(?:cell)?phone|mobile|fax|pager))"
)
# These also stand before shorter numbers that are none: red cell 4500000.
_WEAK_PHONE_LABEL = "(?<![a-z])(?:cell|mob|ph|call|callback|contact|reached|home|work|whatsapp)"
# Most countries dial 0 before a national number, and 00 before a foreign one.
_AFTER_A_ZERO = r"(?![0-9]{2}[-.][0-9]{2}[-.](?:19|20)[0-9]{2})00?[1-9](?:[- .)/]{0,2}[0-9]){8,12}"
_SSN = r"(?!000|666|9)[0-9]{3}(?P<gap>[- .])(?!00)[0-9]{2}(?P=gap)(?!0000)[0-9]{4}"
_SSN_LABEL = r"(?:(?<![a-z])(?:s\.?s\.?n?|soc\.? ?sec)|social(?: security)?|社会安全)"
_CROSS = "x×✕✖хχ*"
"""What is typed for a resident id's check digit X."""
_AT = r"(?: ?@ ?|#| ?[(\[]at[)\]] ?)"
_DOT = r"(?:[.。,点]| ?[(\[]dot[)\]] ?| dot )"
_SOURCES: list[tuple[Identifier, str]] = [
    ("resident_id", rf"{_START}[1-8](?:[- ]?[0-9]){{16}}[- ]?[0-9{_CROSS}]{_END}"),
    ("resident_id", rf"{_START}{_NO_FRACTION}[1-8][0-9]{{5}}[- ]?[0-9]{{6}}[- ]?[0-9]{{3}}{_END}"),
    ("resident_id", rf"(?:身份证|身份證|证件|(?<![a-z])id card){_LABEL_END}[0-9](?:[- ]?[0-9]){{14,17}}x?"),
    ("ssn", rf"{_START}{_NO_GROUP_BEFORE}{_SSN}{_END}{_NO_GROUP_AFTER}"),
    ("ssn", rf"{_SSN_LABEL}{_LABEL_END}[0-9]{{3}}[- ./]?[0-9]{{2}}[- ./]?[0-9]{{4}}{_END}"),
    ("phone", rf"{_START}{_NO_FRACTION}(?:{_PHONE}){_END}"),
    ("phone", rf"{_ITEM_NUMBER}(?:{_MOBILE}|{_LANDLINE}){_END}"),
    ("phone", rf"{_PHONE_LABEL}{_LABEL_END}{_NO_DATE}[0-9](?:[- .)]{{0,2}}[0-9]){{6,12}}"),
    ("phone", rf"{_WEAK_PHONE_LABEL}{_LABEL_END}1?[2-9][0-9]{{2}}[- ]?[0-9]{{3}}[- ]?[0-9]{{4}}{_END}"),
    ("phone", rf"{_WEAK_PHONE_LABEL}{_LABEL_END}{_AFTER_A_ZERO}{_END}"),
    ("email", r"(?<![a-z0-9._%+-])[a-z0-9._%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,5}(?![ap]m\b)[a-z]{2,24}"),
    ("email", rf"(?<=\w){_AT}(?:[a-z0-9-]{{1,63}}{_DOT}){{1,5}}(?:com|cn|net|org|edu|gov)(?![a-z0-9])"),
    ("email", r"(?<=\w)(?: ?@ ?[a-z0-9-]{1,63} ?[.。] ?| at [a-z0-9-]{1,63} dot )(?:com|cn|edu)(?![a-z0-9])"),
]
_PATTERNS = [(kind, re.compile(source, re.IGNORECASE)) for kind, source in _SOURCES]
# One set of marks comes first, which lets the search skip from mark to mark.
_WORTH_A_LOOK = re.compile(
    r"[0-9@#(\[ ](?:(?<=[0-9])(?:[\W_]{0,3}[0-9]){6}|(?<=[@#])|(?<=[(\[])(?i:at)[)\]]|(?<= )(?i:dot) )"
)
_DIGIT = "[0-9〇零一幺二三四五六七八九]"
MAY_HOLD_IDENTIFIER = (
    r"[^\t\n\r -~一-鿿。、，；：？！（）％～“”‘’·×℃μ↑↓—]"  # a character that may stand for another
    r"|</?[A-Za-z]|[&@#]|[(\[（][Aa][Tt][)\]）]|[Dd][Oo][Tt]"
    rf"|{_DIGIT}(?:[^A-Za-z一-鿿]*{_DIGIT}){{6}}"
)
"""For SQL, which rules out most texts much faster: it is found in all that would be worth a look."""
_KEYS_AND_CODES = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:ndc|snomed|gtin|编码|条码)[ :#|]{0,2}[0-9]{6,18}",
    re.IGNORECASE,
)
_DASHES = re.compile("[‐‑‒–—―−ー]+")
_SPELLED_NUMBER = re.compile("[〇零一幺二三四五六七八九]{7,18}")
_AS_DIGITS = str.maketrans("〇零一幺二三四五六七八九", "001123456789")

# GB 11643: the first two digits of each province, and the check digit's weights
_PROVINCES = {*range(11, 16), *range(21, 24), *range(31, 38), *range(41, 47), *range(50, 55), *range(61, 66)}
_PROVINCES |= {71, 81, 82, 83}
_WEIGHTS = [pow(2, 17 - place, 11) for place in range(18)]


def find_identifier(text: str) -> Identifier | None:
    """The kind of the first identifier found anywhere in a cell of free text, or None."""
    readings = dict.fromkeys((text, without_markup(text)))
    return next((kind for reading in readings for kind, _ in _identifiers(_evened(reading))), None)


def is_identifier(text: str) -> Identifier | None:
    """The kind of identifier that the whole cell is, for judging a column of keys or codes."""
    cell = _evened(text)
    return next((kind for kind, found in _identifiers(cell) if found == cell), None)


def _evened(text: str) -> str:
    """The text with one kind of digit, dash and space."""
    text = _SPELLED_NUMBER.sub(lambda number: number[0].translate(_AS_DIGITS), plain(text))
    return " ".join(_DASHES.sub("-", text).split())


def _identifiers(text: str) -> Iterator[tuple[Identifier, str]]:
    if _WORTH_A_LOOK.search(text):
        text = _KEYS_AND_CODES.sub("#", text)
        for kind, pattern in _PATTERNS:
            for match in pattern.finditer(text):
                is_labelled = not match[0][0].isdigit()
                if kind != "resident_id" or is_labelled or _is_resident_id(re.sub("[- ]", "", match[0])):
                    yield kind, match[0]


def _is_resident_id(number: str) -> bool:
    """Whether the province, birth date and check digit are valid. The older 15 digits have no check digit."""
    is_old = len(number) == 15
    day = f"19{number[6:12]}" if is_old else number[6:14]
    try:
        born = date(int(day[:4]), int(day[4:6]), int(day[6:]))
    except ValueError:
        return False
    if int(number[:2]) not in _PROVINCES or not 1900 <= born.year <= date.today().year:
        return False
    if is_old:
        return born.year > 1900  # Where the year would be, SNOMED CT's codes of 15 digits have 00.
    digits = [int(digit) if digit.isdigit() else 10 for digit in number]
    return sum(digit * weight for digit, weight in zip(digits, _WEIGHTS, strict=True)) % 11 == 1
