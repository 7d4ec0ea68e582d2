"""A table's rows on this machine: hashed whatever their order, and kept sorted in a private file."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ....schemas.store.hashes import hash_json
from ...database import Database, literal_path
from ..files import InputFile
from ..grid import Block
from ..header import Header, Row


@dataclass(frozen=True, kw_only=True)
class InputTable(InputFile):
    """What was read of a table, a view or a query. Its `path` is the copy's, where one is kept."""

    columns: tuple[str, ...]
    """All that the table has."""
    copied: tuple[str, ...]
    """Those that were read. The copy calls them c0, c1 and so on."""
    keys: tuple[tuple[str, ...], ...] = ()
    """The sets of columns by which a row can be found again, the best first."""
    version: str = ""

    def column_of(self, name: str) -> str:
        return f"c{self.copied.index(name)}"


class CopiedTable:
    """A copy as a `Grid`. Its rows are numbered in their sorted order, since a table has none of its own."""

    sheet: str | None = None

    def __init__(self, table: InputTable) -> None:
        self.table = table
        self.head: Sequence[Row] = [list(table.columns)]

    def body(self, header: Header) -> Iterator[Block]:
        names = {
            places[0]: self.table.column_of(header.names[places[0]]) for places in header.places.values()
        }
        done = 0
        with pq.ParquetFile(self.table.path, pre_buffer=False) as file:
            for batch in file.iter_batches(columns=list(names.values()), use_threads=False):
                columns = {place: batch[name] for place, name in names.items()}
                yield Block(np.arange(done, done + len(batch)) + 1, columns)
                done += len(batch)


def new_copy(folder: Path) -> Path:
    return folder / f"{uuid.uuid4().hex}.parquet"


def receive(columns: Sequence[str], batches: Iterable[list[pa.Array]], copy: Path | None) -> str:
    """Give the rows' version, and write them to `copy` if there is one."""
    schema = pa.schema([(f"c{number}", pa.string()) for number in range(len(columns))])
    total = 0
    with ExitStack() as stack:
        writer = copy and stack.enter_context(pq.ParquetWriter(copy, schema, write_statistics=False))
        for cells in batches:
            rows = pc.binary_join_element_wise(*cells, "\0", null_handling="replace").cast(pa.binary())
            # A sum is the same in any order, and counts a repeated row twice.
            total += sum(int.from_bytes(hashlib.sha256(row).digest()) for row in rows.to_pylist())
            if writer:
                writer.write_batch(pa.record_batch(cells, schema))
    return hash_json([list(columns), total])


def sort_copy(db: Database, copy: Path) -> None:
    """The key comes first. Where that is a serial number, the rows then lie as they were entered."""
    in_order = new_copy(db.scratch)
    db.run(
        """COPY (
            FROM read_parquet($copy, hive_partitioning = false) ORDER BY try_cast(c0 AS BIGINT), COLUMNS(*)
        ) TO $in_order""",
        copy=literal_path(copy),
        in_order=str(in_order),
    )
    in_order.replace(copy)
