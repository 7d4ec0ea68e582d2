"""Lines of CSV as rows.

Arrow parses the lines that are one whole row each. Only the rest, which are rows over several lines and
malformed ones, go through Python. So each row keeps its line number, and a bad row spoils no other.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from .grid import Block
from .header import Row
from .limits import COLUMNS, ROW_CHARACTERS
from .text import split_lines

csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))

SELDOM_QUOTED = "\t|"
"""Databases, and OHDSI's Athena, write these separators without quoting, so a quote may be plain text."""
QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


def first_record(lines: Iterator[str], separator: str) -> tuple[Row | None, int]:
    """The first record's fields, or None if its quotes do not close well; and how many lines were read."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != " ")
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, reader.line_num


def cut_roughly(line: str, separator: str) -> Row:
    """What can be made of a line whose quotes make no sense."""
    return line.rstrip("\n").replace('"', "").split(separator)


def _block(numbers: np.ndarray, table: pa.Table) -> Block:
    columns = (cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks() for cells in table.columns)
    return Block(numbers, dict(enumerate(columns)))


class RowParser:
    def __init__(self, separator: str, names: Row, sample: Sequence[Row], padded: bool) -> None:
        self.separator = separator
        self.padded_quote = f'{separator} "' if padded else None
        """Arrow sees no quote after a space, so in a file written `a, "b"` such lines are not plain."""
        self.named = max(place for place, name in enumerate(names) if name.strip()) + 1
        # Some programs end each row, or only the header, with a separator.
        widths = Counter(len(row) for row in sample if len(row) >= self.named and self._ends_blank(row))
        usual, count = widths.most_common(1)[0] if widths else (0, 0)
        is_the_rule = count > sum(len(row) == len(names) for row in sample) and count > 1
        self.width = usual if is_the_rule and usual <= COLUMNS else len(names)
        self.widest = max(self.width, len(names))
        sign = re.escape(separator)
        self.may_be_unquoted = separator in SELDOM_QUOTED and not padded
        bare = f'[^"{sign}\\n][^{sign}\\n]*'
        quoted = f'"(?:[^"{sign}]|"")*"' if self.may_be_unquoted else f'"(?:[^"]|"")*"(?:{bare})?'
        cell = f"(?:{quoted}|{bare}|)"
        self.closed_line = f"^{cell}(?:{sign}{cell})*\\n$"
        self.schema = pa.schema([(str(place), pa.string()) for place in range(self.width)])

    def _ends_blank(self, fields: Row) -> bool:
        return not any(field.strip() for field in fields[self.named :])

    def parse(self, text: str, first: int, may_wait: bool) -> tuple[list[Block], int, str]:
        """The rows, the count of their lines, and the text of a last row that is still open."""
        lines = split_lines(text.encode())
        numbers = np.arange(first, first + len(lines))
        doubtful = '"' if self.may_be_unquoted else self.padded_quote
        table, is_parsed = self._parse_plain(lines, bool(doubtful and doubtful in text))
        if is_parsed.all():
            return [_block(numbers, table)], len(lines), ""
        is_plain = is_parsed.copy()
        others, done = self._other_rows(lines, is_plain, first, may_wait)
        plain = _block(numbers[is_plain], table.filter(is_plain[is_parsed]))
        return [plain, others], done, "".join(lines[done:].to_pylist())

    def _parse_plain(self, lines: pa.Array, has_odd_quote: bool) -> tuple[pa.Table, np.ndarray]:
        """The lines that are one row of the right width, and which they are."""
        is_parsed = np.ones(len(lines), bool)
        table, misfits = self._arrow_rows(lines)
        # Quotes are looked at only if some row did run over its line.
        ends_open = '"' in lines[-1].as_py() and not self._are_closed(lines[-1:])[0]
        if len(table) + len(misfits) < len(lines) or has_odd_quote or ends_open:
            is_parsed = self._are_closed(lines)
            table, misfits = self._arrow_rows(lines.filter(is_parsed))
        if misfits:
            is_parsed[np.flatnonzero(is_parsed)[misfits]] = False
        return table, is_parsed

    def _are_closed(self, lines: pa.Array) -> np.ndarray:
        closed = pc.match_substring_regex(lines, self.closed_line)
        if self.padded_quote:
            closed = pc.and_not(closed, pc.match_substring(lines, self.padded_quote))
        return np.array(closed)

    def _arrow_rows(self, lines: pa.Array) -> tuple[pa.Table, list[int]]:
        """The rows of the right width, and the places of the others."""
        misfits: list[int] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            misfits.append(row.number - 1)
            return "skip"

        if not len(lines):
            return self.schema.empty_table(), misfits
        data = lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                column_names=self.schema.names, use_threads=False, block_size=len(data) + 1
            ),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=self.schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
        return table, misfits

    def _other_rows(
        self, lines: pa.Array, is_plain: np.ndarray, first: int, may_wait: bool
    ) -> tuple[Block, int]:
        """Read the lines that are not plain, and strike out of `is_plain` those that they run over."""
        rows: dict[int, Row] = {}
        malformed: list[int] = []
        free, done = 0, len(lines)
        for start in np.flatnonzero(~is_plain).tolist():
            if start < free:
                continue
            literal = self._literal_fields(lines, start)
            if literal and self._literal_fields(lines, start + 1):
                rows[first + start] = literal
                continue
            fields, length = first_record((lines[at].as_py() for at in range(start, done)), self.separator)
            if fields is None and may_wait and start + length == done:
                is_plain[start:], done = False, start
                break
            is_sound = fields is not None and self._is_sound(fields)
            if literal and not is_sound and (fields is None or length == 1):
                fields, length, is_sound = literal, 1, True
            if fields is None:
                fields, length = cut_roughly(lines[start].as_py(), self.separator), 1
            rows[first + start] = fields
            if not is_sound:
                malformed.append(first + start)
            free = start + length
            is_plain[start:free] = False
        return Block.of(rows, self.width, malformed), done

    def _literal_fields(self, lines: pa.Array, at: int) -> Row | None:
        """A line's fields, if it is a whole row when its stray quotes are taken as text."""
        if not self.may_be_unquoted or at >= len(lines):
            return None
        fields = lines[at].as_py().rstrip("\n").split(self.separator)
        if len(fields) != self.width:
            return None
        return [cell[1:-1].replace('""', '"') if QUOTED_CELL.fullmatch(cell) else cell for cell in fields]

    def _is_sound(self, fields: Row) -> bool:
        fits = self.named <= len(fields) <= self.widest and self._ends_blank(fields)
        return fits or len(fields) == self.width or not any(field.strip() for field in fields)
