"""HTML tables and Excel 2003's XML, which many hospital systems save under the name `.xls`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from ...schemas.errors import UserError
from .files import InputFile, damaged
from .header import NUMBER_OR_DATE, Row
from .limits import COLUMNS, MARKUP_CHARACTERS
from .passed_over import PassedOver, Reason
from .sheet import Sheet, as_text, named_sheets
from .text import TextFile

SPREADSHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
LINE_BREAK = "\u2028"
SHEET_ROWS = 1 << 20


class Cell(NamedTuple):
    text: str
    across: int
    down: int
    column: int | None = None
    """From 0, where it does not follow the cell before it."""


def open_markup(file: InputFile, pattern: str | None, encoding: str | None) -> Iterator[Sheet | PassedOver]:
    """Each table as a sheet. A page's only table has no name, and stands for any `pattern`."""
    text = _whole_text(file, encoding)
    is_excel = SPREADSHEET.strip("{}") in text[:5_000] and re.search(r"<(\w+:)?Workbook\b", text[:5_000])
    try:
        sheets = list(_excel_sheets(text) if is_excel else _html_tables(text))
    except (etree.XMLSyntaxError, ValueError):
        raise damaged(file.name) from None
    if not sheets:
        raise UserError(f"{file.name} is HTML or XML without a table. Open it in Excel and save it as .xlsx.")
    names = [sheet.sheet for sheet in sheets if sheet.sheet]
    chosen = named_sheets(names, file.name, pattern) if names else [None]
    for sheet in sheets:
        yield sheet if sheet.sheet in chosen else PassedOver(file.name, sheet.sheet, Reason.NOT_IN_STUDY)


def _whole_text(file: InputFile, encoding: str | None) -> str:
    pieces, length = [], 0
    for piece in TextFile(file, encoding).pieces(MARKUP_CHARACTERS):
        if (length := length + len(piece)) > MARKUP_CHARACTERS:
            raise UserError(f"{file.name} is over {MARKUP_CHARACTERS:,} characters, the limit. Export CSV.")
        pieces.append(piece)
    return "".join(pieces).lstrip()


def _html_tables(text: str) -> Iterator[Sheet]:
    # The parser mends a page that was cut short, and its lost rows would go unnoticed.
    if re.search(r"(?i)<t[rd][ >]", re.split(r"(?i)</table", text)[-1]):
        raise ValueError
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    page = etree.fromstring(text.encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise ValueError
    tables: list[list[Row]] = []
    for table in () if page is None else page.iter("table"):
        own_rows = table.xpath("./tr | ./*[not(self::tr or self::table)]/tr")
        rows = _laid_out([_html_cell(cell) for cell in row.iterchildren("td", "th")] for row in own_rows)
        if tables and rows and _continues(tables[-1], rows):
            tables[-1] += rows
        elif any(map(any, rows)):
            tables.append(rows)
    for number, rows in enumerate(tables, start=1):
        yield Sheet(f"Table {number}" if len(tables) > 1 else None, rows.__iter__, len(rows))


def _continues(above: list[Row], rows: list[Row]) -> bool:
    """A grid's fixed header, and each printed page, is often a table of its own."""
    return len(above[-1]) == len(rows[0]) and any(NUMBER_OR_DATE.match(cell) for cell in rows[0])


def _html_cell(cell: etree._Element) -> Cell:
    text = cell.text or ""
    if len(cell):
        for block in cell.iter("br", "p", "div", "li"):
            block.text, block.tail = LINE_BREAK + (block.text or ""), LINE_BREAK + (block.tail or "")
        # A cell that holds a table only lays out the page.
        text = "" if cell.find(".//table") is not None else "".join(cell.itertext())
    lines = filter(None, (" ".join(line.split()) for line in text.split(LINE_BREAK)))
    across, down = (int(s) if (s := cell.get(span, "")).isdecimal() else 1 for span in ("colspan", "rowspan"))
    return Cell(re.sub(r'^="(.*)"$', r"\1", "\n".join(lines)), across, down)


def _excel_sheets(text: str) -> Iterator[Sheet]:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True)
    for sheet in etree.fromstring(text.encode(), parser).iter(f"{SPREADSHEET}Worksheet"):
        cells: list[list[Cell]] = []
        for row in sheet.iter(f"{SPREADSHEET}Row"):
            cells += [[]] * (min(_number(row, "Index"), SHEET_ROWS) - 1 - len(cells))
            cells.append([_excel_cell(cell) for cell in row.iterchildren(f"{SPREADSHEET}Cell")])
        rows, is_hidden = (
            _laid_out(cells),
            "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""),
        )
        yield Sheet(sheet.get(f"{SPREADSHEET}Name", "Sheet"), rows.__iter__, len(rows), is_hidden)


def _excel_cell(cell: etree._Element) -> Cell:
    text = ""
    if (data := cell.find(f"{SPREADSHEET}Data")) is not None:
        text, kind = "".join(data.itertext()), data.get(f"{SPREADSHEET}Type")
        if kind == "DateTime":
            text = text[:19].replace("T", " ").removesuffix(" 00:00:00")
        elif kind == "Number" and re.fullmatch(r"-?\d+\.\d{10,}", text):
            text = as_text(float(text))
    index = _number(cell, "Index")
    return Cell(
        text, _number(cell, "MergeAcross") + 1, _number(cell, "MergeDown") + 1, index - 1 if index else None
    )


def _number(element: etree._Element, attribute: str) -> int:
    return int(element.get(SPREADSHEET + attribute, 0))


def _laid_out(rows: Iterable[list[Cell]]) -> list[Row]:
    """Cells in their columns. As in a workbook, one that spans several rows belongs to each."""
    table: list[Row] = []
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(rows):
        carried = {column: (text, end) for column, (text, end) in carried.items() if number < end}
        row, column = {column: text for column, (text, _) in carried.items()}, 0
        for cell in cells:
            column = column if cell.column is None else min(cell.column, COLUMNS)
            while column in row:
                column += 1
            for step in range(max(1, min(cell.across, COLUMNS - column))):
                row[column + step] = "" if step else cell.text
                if cell.down > 1:
                    carried[column + step] = row[column + step], number + cell.down
        table.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return table
