"""CSV and its relatives: which separator and quotes a file uses, and where its header ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import pyarrow.compute as pc

from ..threads import one_ahead
from .files import InputFile
from .grid import Block
from .header import HEAD_ROWS, Header, Row, Wanted, find_header
from .limits import ROW_CHARACTERS
from .rows import RowParser, cut_roughly, first_record
from .text import TextFile

SEPARATORS = ",\t;|"
DECLARED_SEPARATOR = re.compile(r'"?sep=([\t -~])"?\s*$', re.IGNORECASE)
# ="007" is how an export keeps a spreadsheet from dropping zeros.
FORMULA_QUOTES = r'^="(.*)"$'
SINGLE_QUOTES = r"^'(.*)'$"


class DelimitedText:
    sheet: str | None = None

    def __init__(self, file: InputFile, encoding: str | None, wanted: Sequence[Wanted]) -> None:
        self.text = TextFile(file, encoding)
        lines = list(islice(_each_line(self.text.pieces()), HEAD_ROWS)) or [""]
        if declared := DECLARED_SEPARATOR.match(lines[0]):
            lines[0] = ""
        heads = {sign: _head(lines, sign) for sign in (declared[1] if declared else SEPARATORS)}
        self.separator = max(heads, key=lambda sign: _fit(heads[sign][0], wanted))
        rows, self.last_lines = heads[self.separator]
        if _has_row_names(rows, is_quoted=lines[0].startswith('"')):
            rows[0] = ["", *rows[0]]
        header = find_header(rows, ())
        # As in AHRQ's files, which quote some columns with ' and others with ".
        self.single_quoted = all(re.match(SINGLE_QUOTES, name) for name in header.names)
        self.padded = f"{self.separator} " in lines[self.last_lines[header.index] - 1]
        self.head: Sequence[Row] = rows
        if self.single_quoted:
            self.head = [[re.sub(SINGLE_QUOTES, r"\1", cell) for cell in row] for row in rows]

    def body(self, header: Header) -> Iterator[Block]:
        return one_ahead(self._blocks(header))

    def _blocks(self, header: Header) -> Iterator[Block]:
        parser = RowParser(self.separator, header.names, self.head[header.index + 1 :], self.padded)
        above, pieces = self.last_lines[header.index], self.text.pieces()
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


def _head(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The first records, and the number of each one's last line."""
    rows: list[Row] = []
    ends = [0]
    while (start := ends[-1]) < len(lines):
        fields, length = first_record((line + "\n" for line in lines[start:]), separator)
        rows.append(cut_roughly(lines[start], separator) if fields is None else fields)
        ends.append(start + (1 if fields is None else length))
    return rows, ends[1:]


def _has_row_names(rows: list[Row], is_quoted: bool) -> bool:
    """Whether R wrote the file: it starts each row with a name of its own, and the header with none."""
    records = [row for row in rows[1:] if len(row) == len(rows[0]) + 1]
    names = {row[0] for row in records}
    return (
        len(rows[0]) > 1
        and len(names) == len(records) > max(1, 0.9 * sum(map(any, rows[1:])))
        and (is_quoted or all(name.isdigit() for name in names))
        and any(row[-1].strip() for row in records)
    )


def _fit(head: list[Row], wanted: Sequence[Wanted]) -> tuple[int, int, int]:
    """A separator's score: the right one finds the wanted columns, and cuts rows as it cuts the header."""
    header = find_header(head, wanted)
    width = len(header.names)
    return len(header.places), sum(len(row) == width > 1 for row in head[header.index :]), width
