"""Rows on their way into DuckDB.

They go through a private Parquet file, which is quick to scan many times and holds no memory.
"""

import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from ..database import Database

GROUP_BYTES = 16_000_000


class Spool:
    """Takes rows, and on leaving its `with` block makes them a view."""

    def __init__(self, db: Database, view: str, schema: pa.Schema) -> None:
        self.db, self.view, self.schema = db, view, schema
        self.path = db.scratch / f"{uuid.uuid4().hex}.parquet"
        self.writer = pq.ParquetWriter(
            self.path,
            schema,
            use_dictionary=[name for name in schema.names if name != "row"],
            column_encoding={"row": "DELTA_BINARY_PACKED"},
            write_statistics=["part", "malformed"],
        )
        self.waiting: list[pa.RecordBatch] = []
        self.waiting_bytes = 0
        # One group is encoded while the next is parsed.
        self.background = ThreadPoolExecutor(1)
        self.writing: Future[None] | None = None

    def add(self, columns: dict[str, pa.Array], part: int) -> None:
        """A column that is not given is null."""
        if not (length := len(columns["row"])):
            return
        given = columns | {"part": pa.repeat(pa.scalar(part, pa.int32()), length)}
        arrays = [given[f.name] if f.name in given else pa.nulls(length, f.type) for f in self.schema]
        self.waiting.append(pa.RecordBatch.from_arrays(arrays, schema=self.schema))
        self.waiting_bytes += self.waiting[-1].nbytes
        if self.waiting_bytes > GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self.writing:
            self.writing.result()
        if self.waiting:
            self.writing = self.background.submit(
                self.writer.write_table, pa.Table.from_batches(self.waiting)
            )
        self.waiting, self.waiting_bytes = [], 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self.writer, self.background:
            if failure:
                return
            self._flush()
            self._flush()
        self.db.open_file(self.path, self.view)
