"""Files of any format as one DuckDB view of text cells, with an account of every row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from ..database import Database
from .choice import choose_tables
from .delimited import DelimitedText
from .derived import with_derived_columns
from .fhir import is_fhir, open_resources
from .files import InputFile
from .grid import Block, Grid, table_name
from .header import Header, Wanted, find_header
from .later_headers import repeated_headers
from .limits import CELL_BYTES
from .markup import open_markup
from .meds import Events, is_meds
from .parquet import ParquetTable
from .partitions import with_partitions
from .passed_over import PassedOver
from .signatures import format_of
from .spool import Spool
from .sql.copies import CopiedTable, InputTable
from .statistical import StatisticalTable
from .workbook import open_sheets

__all__ = ["Cells", "SourceFile", "Wanted", "open_grids", "read_table"]

POSITION = [("part", pa.int32()), ("row", pa.int64())]


@dataclass
class SourceFile:
    """One file, or one sheet, and what became of the rows below its header."""

    file: str
    sheet: str | None
    headers: dict[str, str] = field(default_factory=dict)
    """Per key that was found, its column's name as written."""
    rows: int = 0
    """Those in the view, the malformed ones among them."""
    malformed: int = 0
    empty: int = 0
    repeated_headers: int = 0

    def __str__(self) -> str:
        return table_name(self.file, self.sheet)


@dataclass(frozen=True)
class Cells:
    parts: tuple[SourceFile, ...]
    passed_over: tuple[PassedOver, ...]
    """Every sheet and file among those given that was not read."""


def read_table(
    db: Database,
    view: str,
    files: Sequence[InputFile],
    wanted: Sequence[Wanted],
    sheet: str | None = None,
    encoding: str | None = None,
) -> Cells:
    """Make the view `view(part, row, malformed, <key>...)`, in one pass over the files.

    Cells are as typed, and null where empty. A malformed row has its cells by position from the left, and
    all its fields in the view `<view>_malformed(part, row, cell)`. A key that starts with `_` is only
    looked for in the header.
    """
    keys = [column.key for column in wanted if not column.key.startswith("_")]
    columns = [*POSITION, ("malformed", pa.bool_()), *((key, pa.string()) for key in keys)]
    parts: list[SourceFile] = []
    passed_over: list[PassedOver] = []
    with (
        Spool(db, view, pa.schema(columns)) as rows,
        Spool(db, f"{view}_malformed", pa.schema([*POSITION, ("cell", pa.string())])) as fields,
    ):
        for table in _all_tables(db, files, wanted, sheet, encoding):
            if isinstance(table, PassedOver):
                passed_over.append(table)
                continue
            file, stored, found = table
            grid, header = with_derived_columns(stored, found, wanted)
            part = SourceFile(file.name, grid.sheet)
            places = header.positions(wanted, str(part))
            part.headers = {key: header.label(place) for key, place in places.items()}
            for block in grid.body(header):
                rows.add(_records(block, header, places, part), part=len(parts))
                fields.add(_malformed_fields(block), part=len(parts))
            parts.append(part)
    return Cells(tuple(parts), tuple(passed_over))


def open_grids(
    file: InputFile,
    scratch: Path,
    wanted: Sequence[Wanted] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Iterator[Grid | PassedOver]:
    """A file's tables, whatever its format."""
    if isinstance(file, InputTable):
        yield CopiedTable(file)
        return
    kind = format_of(file)
    if kind == "workbook":
        yield from open_sheets(file.unpacked(scratch), file.name, sheet)
    elif kind == "markup":
        yield from open_markup(file, sheet, encoding)
    elif kind == "parquet":
        table = with_partitions(ParquetTable(file.unpacked(scratch), file.name), file.name)
        yield Events(table) if wanted and is_meds(table.head[0]) else table
    elif kind == "text":
        yield with_partitions(DelimitedText(file, encoding, wanted), file.name)
    else:
        yield StatisticalTable(file.unpacked(scratch), file.name, kind, encoding)


def _all_tables(
    db: Database,
    files: Sequence[InputFile],
    wanted: Sequence[Wanted],
    sheet: str | None,
    encoding: str | None,
) -> Iterator[tuple[InputFile, Grid, Header] | PassedOver]:
    """Each table to read. A format's reader reports what it leaves by yielding a `PassedOver` instead."""
    if is_fhir(files):
        resources: Iterator[tuple[InputFile, Grid] | PassedOver] = open_resources(db, files, sheet, encoding)
        for item in resources:
            yield item if isinstance(item, PassedOver) else (*item, find_header(item[1].head, wanted))
        return
    for file in files:
        grids = open_grids(file, db.scratch, wanted, sheet, encoding)
        for table in choose_tables(grids, file.name, wanted, sheet is not None, is_alone=len(files) == 1):
            yield table if isinstance(table, PassedOver) else (file, *table)


def _records(block: Block, header: Header, places: dict[str, int], part: SourceFile) -> dict[str, pa.Array]:
    """The block's wanted cells, without the rows that are empty or repeat the header; counted in `part`."""
    empty, repeated = _empty_rows(block), repeated_headers(block, header, str(part))
    columns = {key: block.columns[place] for key, place in places.items()}
    for key, cells in columns.items():
        if cells.nbytes > CELL_BYTES and pc.max(sizes := pc.binary_length(cells)).as_py() > CELL_BYTES:
            row = block.rows[pc.index(pc.greater(sizes, CELL_BYTES), True).as_py()]
            raise UserError(
                f"{part}, row {row:,}: the cell in '{part.headers[key]}' is over {CELL_BYTES:,} bytes, "
                "the limit. Shorten it, or leave that column out of the study."
            )
    malformed = np.isin(block.rows, list(block.malformed))
    columns |= {"row": pa.array(block.rows), "malformed": pa.array(malformed)}
    keep = np.ones(len(block.rows), bool)
    keep[empty[~malformed[empty]]] = False
    part.empty += int((~keep).sum())
    keep[repeated] = False
    part.repeated_headers += len(repeated)
    part.malformed += int(malformed[keep].sum())
    part.rows += int(keep.sum())
    return columns if keep.all() else {key: cells.filter(keep) for key, cells in columns.items()}


def _empty_rows(block: Block) -> np.ndarray:
    found = np.arange(len(block.rows))
    for cells in block.columns.values():
        if len(found):
            suspects = cells if len(found) == len(cells) else cells.take(found)
            found = found[np.array(pc.utf8_is_space(suspects).fill_null(True))]
    return found


def _malformed_fields(block: Block) -> dict[str, pa.Array]:
    fields = [(row, cell) for row, cells in block.malformed.items() for cell in cells if cell.strip()]
    return {
        "row": pa.array([row for row, _ in fields], pa.int64()),
        "cell": pa.array([cell for _, cell in fields], pa.string()),
    }
