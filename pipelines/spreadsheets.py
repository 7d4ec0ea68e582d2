"""Workbooks for people to fill in. Text stays text: no cell becomes a formula, a link, a number or a date."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

LONGEST_CELL = 32_767
MOST_ROWS = 20_000
"""The most rows that a sheet of faults lists. Nobody mends more by hand."""
# Fixed, so that the same records give the same bytes.
_CREATED = datetime(2000, 1, 1)
_HEADER = {"bold": True, "bg_color": "#E4E7EB", "bottom": 1}
_TO_FILL_IN = {"bg_color": "#FDF3D9", "border": 1, "border_color": "#D9DEE3"}


class Heading(NamedTuple):
    name: str
    width: int
    wraps: bool = False
    choices: Sequence[str] | None = None
    """Marks a column to fill in. Empty: with any text."""
    holds_codes: bool = False
    """Whether its cells are our own words, which may be translated, and never a user's."""
    note: str = ""
    """Shown when the pointer rests on the heading."""


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[str | float | None]]

    @classmethod
    def of_text(cls, name: str, title: str, paragraphs: Iterable[str]) -> "Sheet":
        return cls(name, [Heading(title, 110, wraps=True)], [[paragraph] for paragraph in paragraphs])


def write_workbook(path: Path, sheets: Iterable[Sheet]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Else the cells would pass through the system's folder for temporary files.
    with xlsxwriter.Workbook(path, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": _CREATED})
        for sheet in sheets:
            _add_sheet(workbook, sheet)


def _add_sheet(workbook: Any, sheet: Sheet) -> None:
    page = workbook.add_worksheet(sheet.name)
    header = workbook.add_format(_HEADER)
    for place, heading in enumerate(sheet.headings):
        look = {"valign": "top", "text_wrap": heading.wraps}
        text = workbook.add_format(
            look | {"num_format": "@"} | ({} if heading.choices is None else _TO_FILL_IN)
        )
        number = workbook.add_format(look)
        page.set_column(place, place, heading.width)
        page.write_string(0, place, heading.name, header)
        if heading.note:
            page.write_comment(0, place, heading.note, {"x_scale": 2})
        for row, cells in enumerate(sheet.rows, start=1):
            if isinstance(cell := cells[place], str):
                page.write_string(row, place, cell[:LONGEST_CELL], text)
            elif cell is not None:
                page.write_number(row, place, cell, number)
            elif heading.choices is not None:
                page.write_blank(row, place, None, text)
        if heading.choices and sheet.rows:
            choices = {"validate": "list", "source": list(heading.choices)}
            page.data_validation(1, place, len(sheet.rows), place, choices)
    if len(sheet.headings) > 1:
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet.rows), len(sheet.headings) - 1)
