"""Hive partitions: a folder named `relation=diagnosis` gives that column to the tables below it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from .grid import Block, Grid
from .header import Header, Row, fold

NO_VALUE = ("", "__HIVE_DEFAULT_PARTITION__", "NULL")


def with_partitions(table: Grid, file: str) -> Grid:
    """The table with the columns that its folders name and its first row lacks."""
    folders = [step.partition("=") for step in PurePosixPath(file).parts[:-1]]
    own = set(map(fold, table.head[0]))
    values = {
        unquote(key): unquote(value) for key, sign, value in folders if sign and key and fold(key) not in own
    }
    return Partition(table, values) if values else table


class Partition:
    sheet: str | None = None

    def __init__(self, table: Grid, values: dict[str, str]) -> None:
        self.table, self.names = table, table.head[0]
        self.values = dict(enumerate(values.values(), start=len(self.names)))
        self.head: Sequence[Row] = [[*self.names, *values], *table.head[1:]]

    def body(self, header: Header) -> Iterator[Block]:
        if header.index:
            yield from self.table.body(header)
            return
        stored = {key: places for key, places in header.places.items() if places[0] not in self.values}
        asked = {places[0] for places in header.places.values()} & self.values.keys()
        for block in self.table.body(Header(0, self.names, stored)):
            added = {place: _repeated(self.values[place], len(block.rows)) for place in asked}
            yield replace(block, columns=block.columns | added)


def _repeated(value: str, times: int) -> pa.Array:
    return pa.repeat(pa.scalar(None if value in NO_VALUE else value, pa.string()), times)
