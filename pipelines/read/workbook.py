"""Excel workbooks, with each cell as the text that its owner would read."""

import struct
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from .cell_details import CellDetails, cell_details
from .header import Row
from .limits import WORKBOOK_BYTES, check_packing
from .passed_over import PassedOver, Reason
from .sheet import Sheet, as_text, named_sheets


def open_sheets(path: Path, name: str, pattern: str | None) -> Iterator[Sheet | PassedOver]:
    """The sheets that `pattern` names, or else all. The others are passed over unopened."""
    try:
        _check_size(path, name)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            chosen = named_sheets([sheet.name for sheet in sheets], name, pattern)
            for sheet in sheets:
                if sheet.name in chosen:
                    cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                    is_hidden = sheet.visible != SheetVisibleEnum.Visible
                    yield _sheet(cells, cell_details(path, sheet.name), is_hidden)
                else:
                    yield PassedOver(name, sheet.name, Reason.NOT_IN_STUDY)
    except PasswordError:
        raise UserError(lazy_gettext("{name} has a password. Save a copy without one.", name=name)) from None
    except (CalamineError, zipfile.BadZipFile, etree.XMLSyntaxError, struct.error) as error:
        if "limit exceeded" in str(error):
            raise UserError(
                f"{name} has a sheet that spans over 100 million cells, the limit. "
                "Delete the stray cells far from its table, or save it as CSV."
            ) from None
        raise UserError(
            lazy_gettext(
                "{name} is damaged, or is no Excel workbook. Open it and save it as .xlsx.", name=name
            )
        ) from None


def _check_size(path: Path, name: str) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    check_packing(name, path.stat().st_size, size)
    if size > WORKBOOK_BYTES:
        raise UserError(f"{name} unpacks to over {WORKBOOK_BYTES:,} bytes, the limit. Save it as CSV.")


def _sheet(cells: CalamineSheet, details: CellDetails, is_hidden: bool) -> Sheet:
    height, left = (cells.end[0] + 1, cells.start[1]) if cells.start and cells.end else (0, 0)
    sheet = Sheet(cells.name, partial(_rows, cells, details), height, is_hidden)
    sheet.unsaved_formulas = {column - left: rows for column, rows in details.unsaved_formulas.items()}
    return sheet


def _rows(cells: CalamineSheet, details: CellDetails) -> Iterator[Row]:
    """The sheet's rows, from its very first. A cell that is merged over several rows belongs to each."""
    if cells.start is None:
        return
    margin = cells.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in cells.merged_cell_ranges:
        merged.setdefault(top, []).append((left - margin, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(cells.iter_rows()):
        row = [cell if isinstance(cell, str) else as_text(cell) for cell in values]
        for column, zeros in details.zeros.get(index, ()):
            if 0 <= (place := column - margin) < len(row):
                row[place] = zeros.pad(row[place], column in details.fractional_columns)
        for place, bottom in merged.get(index, ()):
            if 0 <= place < len(row):
                carried[place] = row[place], bottom
        for place, (text, bottom) in carried.items():
            if index <= bottom:
                row[place] = text
        yield row
