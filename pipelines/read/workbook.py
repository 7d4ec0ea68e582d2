"""Excel workbooks, with each cell as the text that its owner would read."""

import datetime
import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...schemas.errors import UserError, did_you_mean
from .grid import Block
from .header import HEAD_ROWS, Header, Row, fold
from .limits import WORKBOOK_BYTES, check_packing
from .passed_over import PassedOver, Reason

BLOCK_ROWS = 20_000
# A spreadsheet keeps 15 digits of a number.
LARGEST_EXACT = 1e15


def open_sheets(path: Path, name: str, pattern: str | None) -> Iterator["Sheet | PassedOver"]:
    """The sheets that `pattern` names, or else all. The others are passed over unopened."""
    try:
        _check_size(path, name)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            chosen = _chosen([sheet.name for sheet in sheets], name, pattern)
            for sheet in sheets:
                if sheet.name in chosen:
                    cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                    yield Sheet(cells, is_hidden=sheet.visible != SheetVisibleEnum.Visible)
                else:
                    yield PassedOver(name, sheet.name, Reason.NOT_IN_STUDY)
    except PasswordError:
        raise UserError(f"{name} has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise UserError(
                f"{name} has a sheet that spans over 100 million cells, the limit. "
                "Delete the stray cells far from its table, or save it as CSV."
            ) from None
        raise UserError(
            f"{name} is damaged, or is no Excel workbook. Open it and save it as .xlsx."
        ) from None


def _check_size(path: Path, name: str) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    check_packing(name, path.stat().st_size, size)
    if size > WORKBOOK_BYTES:
        raise UserError(f"{name} unpacks to over {WORKBOOK_BYTES:,} bytes, the limit. Save it as CSV.")


def _chosen(names: list[str], name: str, pattern: str | None) -> list[str]:
    if pattern is None:
        return names
    if pattern in names:
        return [pattern]
    if chosen := [sheet for sheet in names if fnmatchcase(fold(sheet), fold(pattern))]:
        return chosen
    hint = did_you_mean(pattern, names) or f" Its sheets are: {', '.join(names)}."
    raise UserError(f"{name} has no sheet '{pattern}'.{hint}")


class Sheet:
    def __init__(self, cells: CalamineSheet, is_hidden: bool) -> None:
        self.cells, self.is_hidden = cells, is_hidden
        self.sheet: str | None = cells.name
        self.head: Sequence[Row] = list(islice(self._rows(), HEAD_ROWS))

    def body(self, header: Header) -> Iterator[Block]:
        rows = islice(enumerate(self._rows(), start=1), header.index + 1, None)
        while block := dict(islice(rows, BLOCK_ROWS)):
            yield Block.of(block, len(header.names))

    def rows_below(self, header: Header) -> int:
        return self.cells.end[0] - header.index if self.cells.end else 0

    def _rows(self) -> Iterator[Row]:
        """From the sheet's first row. A cell that is merged over several rows belongs to each."""
        if self.cells.start is None:
            return
        merged: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in self.cells.merged_cell_ranges:
            merged.setdefault(top, []).append((left - self.cells.start[1], bottom))
        carried: dict[int, tuple[str, int]] = {}
        for index, cells in enumerate(self.cells.iter_rows()):
            row = [cell if isinstance(cell, str) else as_text(cell) for cell in cells]
            for place, bottom in merged.get(index, ()):
                if 0 <= place < len(row):
                    carried[place] = row[place], bottom
            for place, (text, bottom) in carried.items():
                if index <= bottom:
                    row[place] = text
            yield row


def as_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).lower()
        case float() | int() if abs(cell) >= LARGEST_EXACT:
            return f"{cell:.14E}"
        case float():
            return f"{cell:.15g}"
        case datetime.datetime():
            return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)
