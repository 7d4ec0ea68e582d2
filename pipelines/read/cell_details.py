"""What a workbook says of its cells and calamine does not: unsaved formulas, and formats that add zeros."""

import io
import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xlrd
from lxml import etree
from xlrd.compdoc import CompDocError

from . import xlsb

WORKBOOK, LINKS, STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
BUILT_IN_FORMATS = {"2": "0.00"}
# The format of positive numbers comes first, and `_)` only leaves a space.
ZEROS = re.compile(r"(0+)(?:\.(0+))?(?:_.)?(?:;.*)?")
FORMULA_TAG = re.compile(rb"[<:]f[ >/]")


class Zeros(NamedTuple):
    """The least digits that a number format shows before and after the point."""

    before: int
    after: int

    def pad(self, number: str, with_decimals: bool) -> str:
        """7 as 007, and 250.1 as 250.10. Nothing is rounded."""
        if not (digits := re.fullmatch(r"(\d+)(?:\.(\d+))?", number)):
            return number
        decimals = (digits[2] or "").ljust(self.after if with_decimals else 0, "0")
        return digits[1].zfill(self.before) + (f".{decimals}" if decimals else "")


@dataclass
class CellDetails:
    """Columns count from 0."""

    unsaved_formulas: dict[int, list[int]] = field(default_factory=dict)
    """Per column, row numbers from 1."""
    zeros: dict[int, list[tuple[int, Zeros]]] = field(default_factory=dict)
    """Per row from 0, the columns whose number is shown with more zeros."""
    fractional_columns: set[int] = field(default_factory=set)
    """Only these gain decimals: an id is no other for being shown as 12031.00."""

    def add_zeros(self, row: int, column: int, zeros: Zeros, number: float) -> None:
        self.zeros.setdefault(row, []).append((column, zeros))
        if not number.is_integer():
            self.fractional_columns.add(column)


def cell_details(path: Path, sheet: str) -> CellDetails:
    """The details of one sheet."""
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return _xls_details(path, sheet)
    with zipfile.ZipFile(path) as archive:
        return (_xlsb_details if xlsb.WORKBOOK in archive.namelist() else _xlsx_details)(archive, sheet)


def _xlsb_details(archive: zipfile.ZipFile, sheet: str) -> CellDetails:
    details = CellDetails()
    styles = _styles_with_zeros(*xlsb.style_formats(archive))
    if styles and (member := _linked_member(archive, xlsb.LINKS, {xlsb.sheet_links(archive).get(sheet)})):
        for row, column, style, number in xlsb.numbers(archive, member):
            if zeros := styles.get(str(style)):
                details.add_zeros(row, column, zeros, number)
    return details


def _xls_details(path: Path, name: str) -> CellDetails:
    details = CellDetails()
    # xlrd is stricter than calamine, and prints its remarks on a file unless it is given a log.
    with (
        suppress(xlrd.XLRDError, CompDocError),
        xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book,
    ):
        shown = [book.format_map.get(style.format_key) for style in book.xf_list]
        styles = [_zeros_in(one.format_str or "") if one else None for one in shown]
        for row, cells in enumerate(book.sheet_by_name(name).get_rows() if any(styles) else ()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_NUMBER and (zeros := styles[cell.xf_index]):
                    details.add_zeros(row, column, zeros, cell.value)
    return details


def _zeros_in(number_format: str) -> Zeros | None:
    zeros = ZEROS.fullmatch(number_format)
    return Zeros(len(zeros[1]), len(zeros[2] or "")) if zeros and (zeros[1] != "0" or zeros[2]) else None


def _xlsx_details(archive: zipfile.ZipFile, sheet: str) -> CellDetails:
    details = CellDetails()
    if not (member := _sheet_member(archive, sheet)):
        return details
    styles = _styles_with_zeros(*_style_formats(archive))
    if not styles and not _has_formulas(archive, member):
        return details
    # A program that cannot calculate saves 0 for each formula, and asks Excel to do so on opening.
    settings = _elements(archive, WORKBOOK, "calcPr")
    is_uncalculated = any(setting.get("fullCalcOnLoad") in ("1", "true") for setting in settings)
    for row, column, cell in _cells(archive, member):
        has_formula, zeros = cell.find("{*}f") is not None, styles.get(cell.get("s", "0"))
        if not (has_formula or zeros):
            continue
        value, kind = cell.findtext("{*}v") or "", cell.get("t", "n")
        is_blank = value in ("", "0") if is_uncalculated else not value and kind != "str"
        if has_formula and is_blank:
            details.unsaved_formulas.setdefault(column, []).append(row)
        elif zeros and value and kind == "n":
            with suppress(ValueError):
                details.add_zeros(row - 1, column, zeros, float(value))
    return details


def _elements(archive: zipfile.ZipFile, member: str, *path: str) -> list[etree._Element]:
    if member not in archive.namelist():
        return []
    root = etree.fromstring(archive.read(member), etree.XMLParser(resolve_entities=False))
    return root.findall("/".join(f"{{*}}{tag}" for tag in path))


def _sheet_member(archive: zipfile.ZipFile, name: str) -> str | None:
    sheets = [sheet for sheet in _elements(archive, WORKBOOK, "sheets", "sheet") if sheet.get("name") == name]
    ids = {value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}
    return _linked_member(archive, LINKS, ids)


def _linked_member(archive: zipfile.ZipFile, links: str, ids: Collection[object]) -> str | None:
    for link in _elements(archive, links, "Relationship"):
        member = posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")
        if link.get("Id") in ids and member in archive.namelist():
            return member
    return None


def _style_formats(archive: zipfile.ZipFile) -> tuple[list[str], dict[str, str]]:
    """The id of each cell style's number format, and the workbook's own formats by their ids."""
    styles = [style.get("numFmtId", "") for style in _elements(archive, STYLES, "cellXfs", "xf")]
    custom = _elements(archive, STYLES, "numFmts", "numFmt")
    return styles, {one.get("numFmtId", ""): one.get("formatCode", "") for one in custom}


def _styles_with_zeros(styles: list[str], custom: dict[str, str]) -> dict[str, Zeros]:
    formats = BUILT_IN_FORMATS | custom
    zeros = [_zeros_in(formats.get(style, "")) for style in styles]
    return {str(number): one for number, one in enumerate(zeros) if one}


def _has_formulas(archive: zipfile.ZipFile, member: str) -> bool:
    with archive.open(member) as stream:
        piece = b""
        while more := stream.read(1 << 20):
            if FORMULA_TAG.search(piece := piece[-2:] + more):
                return True
    return False


def _cells(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[int, int, etree._Element]]:
    """Each cell after its row and column. One without an address follows the one before it."""
    number = 0
    with archive.open(member) as stream:
        for _, row in etree.iterparse(stream, tag="{*}row", resolve_entities=False):
            number, column = int(row.get("r", number + 1)), -1
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters) if letters else column + 1
                yield number, column, cell
            row.clear()


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1
