"""The rows of a user's term list, as one entry for each name and synonym."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.study.relations import Relations
from ...schemas.study.terms import TermList
from ..fields import fold, tidy
from ..read.files import InputFile, find_files
from ..read.grid import Block, Grid, table_name
from ..read.passed_over import PassedOver
from ..read.sheet import Sheet
from ..read.table import open_grids
from ..terms.vocabulary import Kind
from .columns import ALWAYS_MISSING
from .list_columns import SYNONYMS, is_about_medicines, is_first_term, list_header

LONGEST_SPELLING = 300
_NOTHING = {*ALWAYS_MISSING, "-", "--", "—", "/", "n/a", "none", "无"}
_SEPARATORS = (re.compile(r"[|;；｜\n]"), re.compile(r"[,，、]"))


class Entry(NamedTuple):
    """One spelling in a list."""

    spelling: str
    name: str
    relation: str | None
    file: str
    sheet: str | None
    row: int
    kind: Kind | None
    code: str | None
    parent: str | None


def list_files(listed: TermList) -> list[InputFile]:
    if not listed.file.exists():
        raise UserError(
            lazy_gettext(
                "'terms' names {file}, which is not there. Put it back, or correct the study.",
                file=listed.file,
            )
        )
    return find_files(listed.file)


def list_entries(listed: TermList, relations: Relations, scratch: Path) -> Iterator[Entry]:
    for file in list_files(listed):
        for grid in open_grids(file, scratch, sheet=listed.sheet):
            if isinstance(grid, PassedOver) or (
                isinstance(grid, Sheet) and grid.is_hidden and not listed.sheet
            ):
                continue
            if any(cell.strip() for row in grid.head for cell in row):
                yield from _entries_of(grid, file.name, listed, relations)


def _entries_of(grid: Grid, file: str, listed: TermList, relations: Relations) -> Iterator[Entry]:
    where = table_name(file, grid.sheet)
    header = list_header(grid.head, listed, where)
    blocks, says_medicines = grid.body(header), is_about_medicines(header)
    if not listed.name and is_first_term(header):
        first = Block.of({header.index + 1: header.names}, len(header.names))
        blocks, says_medicines = chain([first], blocks), None
    for block in blocks:
        if block.malformed:
            raise UserError(
                lazy_gettext(
                    "{where}, row {row:,}: too many or too few fields. Put quotes round a cell that holds a "
                    "comma.",
                    where=where,
                    row=min(block.malformed),
                )
            )
        columns = [block.columns[places[0]].to_pylist() for places in header.places.values()]
        for row, *cells in zip(block.rows.tolist(), *columns, strict=True):
            given = {key: cell for key, cell in zip(header.places, cells, strict=True) if _is_given(cell)}
            others = [cell for key, cell in given.items() if key.startswith(SYNONYMS)]
            if "name" not in given:
                if others:
                    raise UserError(
                        lazy_gettext(
                            "{where}, row {row:,}: synonyms without a name. Fill in their term.",
                            where=where,
                            row=row,
                        )
                    )
                continue
            stated = listed.relation or given.get("relation")
            relation = relations.base(relations.named(stated)) if stated else None
            is_medicine = relations.wording(relation) == "prescription" if relation else says_medicines
            kind: Kind | None = None if is_medicine is None else "medicine" if is_medicine else "finding"
            name, code, parent = (tidy(given.get(key, "")) for key in ("name", "code", "parent"))
            typed = [name, *(one for cell in others for one in _split(cell, listed.separator))]
            if max(map(len, typed)) > LONGEST_SPELLING:
                raise UserError(
                    f"{where}, row {row:,}: a term is over {LONGEST_SPELLING} characters, the limit. "
                    "Shorten it, or name the right columns under 'terms'."
                )
            for spelling in dict.fromkeys(map(fold, typed)):
                yield Entry(
                    spelling, name, relation, file, grid.sheet, row, kind, code or None, parent or None
                )


def _split(cell: str, separator: str | None) -> list[str]:
    """A cell's synonyms. Commas part them only where nothing else does, since a name may hold one."""
    marks = next((marks for marks in _SEPARATORS if marks.search(cell)), _SEPARATORS[0])
    return list(filter(_is_given, cell.split(separator) if separator else marks.split(cell)))


def _is_given(cell: str | None) -> bool:
    return fold(cell or "") not in _NOTHING
