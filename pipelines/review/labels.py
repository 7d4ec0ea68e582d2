"""What the workbooks call their sheets, columns and codes, in the reader's language."""

from collections.abc import Sequence
from typing import Literal, get_args

from ...schemas.language import Language, pgettext, speaking
from ..spreadsheets import Heading, Sheet


def code_label(code: str) -> str:
    return pgettext("code", code)


def in_every_language(kind: Literal["sheet", "column", "code"], name: str) -> tuple[str, ...]:
    """All that a workbook which is handed back may call it."""
    return tuple(speaking(language)(pgettext)(kind, name) for language in get_args(Language))


def labelled(sheet: Sheet) -> Sheet:
    """The sheet with our own words in the reader's language. The users' are left as they are."""
    coded = [heading.holds_codes for heading in sheet.headings]
    rows = [
        [
            code_label(cell) if is_code and isinstance(cell, str) else cell
            for cell, is_code in zip(row, coded, strict=True)
        ]
        for row in sheet.rows
    ]
    headings = [
        _heading(heading, [row[place] for row in rows] if heading.holds_codes else [])
        for place, heading in enumerate(sheet.headings)
    ]
    return Sheet(pgettext("sheet", sheet.name), headings, rows)


def _heading(heading: Heading, labels: Sequence[object]) -> Heading:
    name = pgettext("column", heading.name)
    # A Chinese character is two letters wide, and the filter's button takes three.
    widths = (2 * len(text) + 3 for text in map(str, {name, *labels}) if not text.isascii())
    choices = heading.choices and [code_label(choice) for choice in heading.choices]
    return heading._replace(name=name, width=max([heading.width, *widths]), choices=choices)
