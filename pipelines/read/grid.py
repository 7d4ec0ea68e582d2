"""What every format is read as."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...schemas.messages import lazy_gettext
from .header import Header, Row


@dataclass(frozen=True)
class Block:
    """Some rows of a table, as text. An empty cell is null."""

    rows: NDArray[np.int64]
    columns: dict[int, pa.Array]
    """By their place in the header."""
    malformed: dict[int, Row] = field(default_factory=dict)
    """All the fields of those rows that have too many or too few."""

    @classmethod
    def of(cls, rows: dict[int, Row], width: int, malformed: Collection[int] = ()) -> "Block":
        columns = {
            place: pa.array([(place < len(row) and row[place]) or None for row in rows.values()], pa.string())
            for place in range(width)
        }
        return cls(np.fromiter(rows, np.int64), columns, {number: rows[number] for number in malformed})


class Grid(Protocol):
    """A text file, a Parquet file or one sheet of a workbook."""

    sheet: str | None
    head: Sequence[Row]
    """The first rows, from the very top."""

    def body(self, header: Header) -> Iterator[Block]:
        """The rows below the header, with at least the columns that were found in it."""


def table_name(file: str, sheet: str | None) -> str:
    """A table, in the words of a message."""
    return file if sheet is None else lazy_gettext("{file}, sheet '{sheet}'", file=file, sheet=sheet)
