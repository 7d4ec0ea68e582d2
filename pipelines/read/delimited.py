"""CSV and its relatives.

Arrow parses the lines that are one whole row each. Only the rest, which are rows over several lines and
malformed ones, go through Python. So each row keeps its line number, and a bad row spoils no other.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ...schemas.errors import UserError
from .files import InputFile
from .grid import Block
from .header import HEAD_ROWS, Header, Row, Wanted, find_header
from .limits import COLUMNS, ROW_CHARACTERS
from .text import read_pieces, split_lines

SEPARATORS = ",\t;|"
DECLARED_SEPARATOR = re.compile(r'"?sep=([\t -~])"?\s*$', re.IGNORECASE)
MARKUP = ("<html", "<?xml", "<!doc", "<table", "<meta", "%pdf")
# ="007" is how an export keeps a spreadsheet from dropping zeros.
FORMULA_QUOTES = r'^="(.*)"$'
SINGLE_QUOTES = r"^'(.*)'$"

csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))


class DelimitedText:
    sheet: str | None = None

    def __init__(self, file: InputFile, encoding: str | None, wanted: Sequence[Wanted]) -> None:
        self.file, self.encoding = file, encoding
        lines = list(islice(_each_line(read_pieces(file, encoding)), HEAD_ROWS)) or [""]
        if lines[0].lstrip()[:6].lower().startswith(MARKUP):
            raise UserError(f"{file.name} is not a CSV, Excel or Parquet table. Save it as CSV or .xlsx.")
        if declared := DECLARED_SEPARATOR.match(lines[0]):
            lines[0] = ""
        heads = {sign: _head(lines, sign) for sign in (declared[1] if declared else SEPARATORS)}
        self.separator = max(heads, key=lambda sign: _fit(heads[sign][0], wanted))
        rows, self.last_lines = heads[self.separator]
        header = find_header(rows, ())
        # As in AHRQ's files, which quote some columns with ' and others with ".
        self.single_quoted = all(re.match(SINGLE_QUOTES, name) for name in header.names)
        self.padded = f"{self.separator} " in lines[self.last_lines[header.index] - 1]
        self.head: Sequence[Row] = rows
        if self.single_quoted:
            self.head = [[re.sub(SINGLE_QUOTES, r"\1", cell) for cell in row] for row in rows]

    def body(self, header: Header) -> Iterator[Block]:
        parser = _Parser(self.separator, header.names, self.head[header.index + 1 :], self.padded)
        above, pieces = self.last_lines[header.index], read_pieces(self.file, self.encoding)
        top = ""
        while top.count("\n") < above:
            top += next(pieces)
        line, unfinished = above + 1, top.split("\n", above)[-1]
        for following in chain(pieces, [""]):
            if text := unfinished:
                blocks, lines, unfinished = parser.parse(
                    text, line, bool(following) and len(text) < ROW_CHARACTERS
                )
                line += lines
                yield from (self._unquoted(block, text) for block in blocks)
            unfinished += following

    def _unquoted(self, block: Block, text: str) -> Block:
        if not self.single_quoted and not ("=" in text and '="' in text):
            return block
        quotes = SINGLE_QUOTES if self.single_quoted else FORMULA_QUOTES
        bare = {
            place: pc.replace_substring_regex(cells, quotes, r"\1") for place, cells in block.columns.items()
        }
        return replace(block, columns={p: pc.if_else(pc.equal(c, ""), None, c) for p, c in bare.items()})


def _each_line(pieces: Iterator[str]) -> Iterator[str]:
    return (line for piece in pieces for line in piece.split("\n")[:-1])


def _record(lines: Iterator[str], separator: str) -> tuple[Row | None, int]:
    """The first record's fields, or None if its quotes do not close well; and how many lines were read."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != " ")
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, reader.line_num


def _cut(line: str, separator: str) -> Row:
    """What can be made of a line whose quotes make no sense."""
    return line.rstrip("\n").replace('"', "").split(separator)


def _head(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The first records, and the number of each one's last line."""
    rows: list[Row] = []
    ends = [0]
    while (start := ends[-1]) < len(lines):
        fields, length = _record((line + "\n" for line in lines[start:]), separator)
        rows.append(_cut(lines[start], separator) if fields is None else fields)
        ends.append(start + (1 if fields is None else length))
    return rows, ends[1:]


def _fit(head: list[Row], wanted: Sequence[Wanted]) -> tuple[int, int, int]:
    """The right separator finds the wanted columns, and cuts many rows as it cuts the header."""
    header = find_header(head, wanted)
    width = len(header.names)
    return len(header.places), sum(len(row) == width > 1 for row in head[header.index :]), width


class _Parser:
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
        cell = f'(?:"(?:[^"]|"")*"(?:[^"{sign}\\n][^{sign}\\n]*)?|[^"{sign}\\n][^{sign}\\n]*|)'
        self.whole_row = f"^{f'{cell}{sign}' * (self.width - 1)}{cell}\\n$"

    def _ends_blank(self, fields: Row) -> bool:
        return not any(field.strip() for field in fields[self.named :])

    def parse(self, text: str, first: int, may_wait: bool) -> tuple[list[Block], int, str]:
        """The rows, the count of their lines, and the text of a last row that is still open."""
        data = text.encode()
        lines = split_lines(data)
        numbers = np.arange(first, first + len(lines))
        seems_plain = self._are_whole(lines[-1:])[0] and not (self.padded_quote and self.padded_quote in text)
        if seems_plain and (columns := self._columns(data, len(lines))):
            return [Block(numbers, columns)], len(lines), ""
        is_plain = self._are_whole(lines)
        others, done = self._other_rows(lines, is_plain, first, may_wait)
        blocks = [others]
        if len(plain := lines.filter(is_plain)):
            joined = pc.binary_join(pa.ListArray.from_arrays([0, len(plain)], plain), "")[0].as_buffer()
            blocks.append(Block(numbers[is_plain], self._columns(joined, len(plain))))
        return blocks, done, "".join(lines[done:].to_pylist())

    def _are_whole(self, lines: pa.Array) -> np.ndarray:
        whole = pc.match_substring_regex(lines, self.whole_row)
        return np.array(
            pc.and_not(whole, pc.match_substring(lines, self.padded_quote)) if self.padded_quote else whole
        )

    def _columns(self, data: bytes, lines: int) -> dict[int, pa.Array]:
        """Nothing, unless each line is one row."""
        names = [str(place) for place in range(self.width)]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                arrow_csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return {}
        return dict(enumerate(table.combine_chunks().to_batches()[0].columns)) if len(table) == lines else {}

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
            fields, length = _record((lines[at].as_py() for at in range(start, done)), self.separator)
            if fields is None and may_wait and start + length == done:
                is_plain[start:], done = False, start
                break
            is_sound = fields is not None and self._is_sound(fields)
            if fields is None:
                fields, length = _cut(lines[start].as_py(), self.separator), 1
            rows[first + start] = fields
            if not is_sound:
                malformed.append(first + start)
            free = start + length
            is_plain[start:free] = False
        return Block.of(rows, self.width, malformed), done

    def _is_sound(self, fields: Row) -> bool:
        fits = self.named <= len(fields) <= self.widest and self._ends_blank(fields)
        return fits or len(fields) == self.width or not any(field.strip() for field in fields)
