"""A sheet that is held in memory, whichever kind of workbook it came from."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from ...schemas.errors import NoSuchSheetError, did_you_mean
from ...schemas.messages import lazy_gettext, paragraph
from .grid import Block
from .header import HEAD_ROWS, Header, Row, fold

BLOCK_ROWS = 20_000
# A spreadsheet keeps 15 digits of a number.
LARGEST_EXACT = 1e15
LARGEST_EXACT_SINGLE = 2.0**24
"""From here on, a float of 32 bits stands for several whole numbers."""


class Sheet:
    def __init__(
        self, name: str | None, rows: Callable[[], Iterable[Row]], height: int, is_hidden: bool = False
    ) -> None:
        self.sheet, self.rows, self.height, self.is_hidden = name, rows, height, is_hidden
        self.head: Sequence[Row] = list(islice(rows(), HEAD_ROWS))
        self.unsaved_formulas: dict[int, list[int]] = {}
        """Per column, the numbers of the rows whose formula has no saved value."""

    def body(self, header: Header) -> Iterator[Block]:
        rows = islice(enumerate(self.rows(), start=1), header.index + 1, None)
        while block := dict(islice(rows, BLOCK_ROWS)):
            yield Block.of(block, len(header.names))

    def rows_below(self, header: Header) -> int:
        return max(0, self.height - header.index - 1)


def named_sheets(names: list[str], file: str, pattern: str | None) -> list[str]:
    """The sheets that a study's `sheet` names; all, if it is unset."""
    if pattern is None:
        return names
    if pattern in names:
        return [pattern]
    if chosen := [sheet for sheet in names if fnmatchcase(fold(sheet), fold(pattern))]:
        return chosen
    hint = did_you_mean(pattern, names) or lazy_gettext("Its sheets are: {names}.", names=", ".join(names))
    raise NoSuchSheetError(
        paragraph(lazy_gettext("{file} has no sheet '{pattern}'.", file=file, pattern=pattern), hint)
    )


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


def as_rounded(single: float) -> str:
    """A large float of 32 bits in scientific notation, which is refused as an id, a code or a date."""
    return f"{single:.7E}"
