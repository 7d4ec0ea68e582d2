"""An export's tables, each with a sample of its rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from ..read.choice import is_forecast
from ..read.files import InputFile
from ..read.grid import Grid
from ..read.header import Header, find_header, fold
from ..read.passed_over import PassedOver
from ..read.sheet import Sheet
from ..read.table import open_grids
from .column import Column
from .words import WORDS, rank_as, relation_in, stem, subject_of

SAMPLE_ROWS = 50_000
SAMPLE_CELLS = 2_000_000
PARTS_SAMPLED = 3
"""A table's sample comes from at least so many of its files or sheets, if it has them."""


@dataclass(eq=False)
class Table:
    """The files or sheets that share one header."""

    title: str
    columns: list[Column]
    header: Header
    parts: list[tuple[str, str | None]] = field(default_factory=list)
    """Each one's file and sheet."""
    row_parts: list[int] = field(default_factory=list)
    """For each row of the sample, its place in `parts`."""
    is_whole: bool = True
    """Whether the sample holds every row."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(file for file, _ in self.parts))

    @property
    def sheets(self) -> list[str]:
        return list(dict.fromkeys(sheet for _, sheet in self.parts if sheet))

    @cached_property
    def subject(self) -> str | None:
        """The relation that it is named for."""
        return subject_of(self.title)

    @cached_property
    def shows_header(self) -> bool:
        """Whether its first row surely names columns. If not, it may be a patient's, and is never shown."""
        titles = [column.title for column in self.columns]
        known = sum(
            bool(relation_in(title)) or any(rank_as(role, title) is not None for role in WORDS["roles"])
            for title in titles
        )
        names_patient = any(rank_as("patient_id", title) is not None for title in titles)
        return names_patient or known >= (1 if self.header.is_plausible else 3)

    def named_as(self, role: str) -> list[Column]:
        """The columns whose header fits the role, the best first."""
        ranks = {column: rank_as(role, column.title) for column in self.columns}
        fitting = {
            column: rank for column, rank in ranks.items() if rank is not None and not column.is_private
        }
        return sorted(fitting, key=fitting.__getitem__)

    def first(self, *roles: str) -> Column | None:
        return next((column for role in roles for column in self.named_as(role)), None)

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if fold(column.name) == fold(name)), None)


def sample_tables(files: Sequence[InputFile], scratch: Path, rows: int = SAMPLE_ROWS) -> list[Table]:
    """The tables in these files, without hidden sheets and cgtkg's own forecasts."""
    tables: dict[tuple[frozenset[str], str | None], Table] = {}
    for file in files:
        for grid, header in _grids(file, scratch):
            title = grid.sheet or PurePosixPath(file.name).name.split(".")[0]
            places = _nameable_columns(header)
            # Tables of conditions and of procedures may well have the same header.
            is_generic = not any(relation_in(name) or rank_as("relation", name) == 0 for name in places)
            key = frozenset(map(fold, places)), subject_of(title) if is_generic else None
            if key not in tables:
                columns = [Column(name, _title(header, place), []) for name, place in places.items()]
                tables[key] = Table(title, columns, header)
            tables[key].parts.append((file.name, grid.sheet))
            _add_rows(tables[key], grid, header, places, min(rows, SAMPLE_CELLS // max(1, len(places))))
    return list(tables.values())


def _grids(file: InputFile, scratch: Path) -> Iterator[tuple[Grid, Header]]:
    for grid in open_grids(file, scratch):
        if isinstance(grid, PassedOver) or (isinstance(grid, Sheet) and grid.is_hidden):
            continue
        header = find_header(grid.head, ())
        if is_forecast(header):
            return
        if any(map(fold, header.names)):
            yield grid, header


def _nameable_columns(header: Header) -> dict[str, int]:
    """Each column's place, by the name that a study would give it.

    Of two with one name the first stands for both, so that the build asks to rename them if they are read.
    """
    places: dict[str, int] = {}
    for place in range(len(header.names)):
        if fold(name := " ".join(re.sub("[|{}]", " ", header.label(place)).split())):
            places.setdefault(name, place)
    return places


def _title(header: Header, place: int) -> str:
    """A name such as `名称` says something only with its group's."""
    name = header.names[place]
    # REDCap's export with labels. Elsewhere an event's name may be that of a test.
    if name == "Event Name" and {"Repeat Instrument", "Complete?"} & set(header.names):
        return "redcap_event_name"
    return name if stem(name) or relation_in(name) else header.full_name(place)


def _add_rows(table: Table, grid: Grid, header: Header, places: dict[str, int], limit: int) -> None:
    room = min(limit // PARTS_SAMPLED, limit - len(table.columns[0].cells)) if table.columns else 0
    if room <= 0:
        table.is_whole = False
        return
    by_name = {fold(name): place for name, place in places.items()}
    numbers: list[int] = []
    cells: dict[Column, list[str]] = {column: [] for column in table.columns}
    for block in grid.body(Header(header.index, header.names, {n: [place] for n, place in places.items()})):
        if len(numbers) >= room:
            break
        sound = np.flatnonzero(~np.isin(block.rows, list(block.malformed)))[: room + 1]
        numbers += block.rows[sound].tolist()
        for column, sample in cells.items():
            place = places.get(column.name, by_name[fold(column.name)])
            sample += block.columns[place].take(sound).fill_null("").to_pylist()
    table.is_whole &= len(numbers) < room
    order = [
        row for row in np.argsort(numbers).tolist() if any(sample[row].strip() for sample in cells.values())
    ]
    table.row_parts += [len(table.parts) - 1] * len(order[:room])
    for column, sample in cells.items():
        column.cells += (sample[row].strip() for row in order[:room])
