"""A cohort's facts, dealt to train, valid and test in one pass over the graph.

The graph's facts are in order already. SQL would read them once for each split, and sort them anew.
"""

from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..schemas.tables.graph import QUADRUPLES
from ..schemas.tables.splits import SPLIT_FACTS, SPLITS, Split
from ..schemas.tables.table import Table
from .database import Database

GROUP_ROWS = 1 << 17
_PAST_EVERY_VISIT = np.iinfo(np.int64).max


def cut_facts(database: Database, graph: Path, folder: Path) -> dict[Split, int]:
    """Write the facts of each split's `chosen` visits, and count them."""
    visits = {split: _chosen_visits(database, split) for split in SPLITS}
    with ExitStack() as files:
        writers = {
            split: files.enter_context(closing(_Writer(SPLIT_FACTS[split], folder))) for split in SPLITS
        }
        quadruples = files.enter_context(pq.ParquetFile(graph / QUADRUPLES.path, pre_buffer=False))
        taking = [split for split in SPLITS if len(visits[split]) > 1]
        for facts in quadruples.iter_batches(GROUP_ROWS, use_threads=False) if taking else ():
            met, sizes = _runs(_visit_keys(facts))
            for split in taking:
                is_taken = visits[split][np.searchsorted(visits[split], met)] == met
                writers[split].add(facts.filter(np.repeat(is_taken, sizes)))
    return {split: writer.rows for split, writer in writers.items()}


def _chosen_visits(database: Database, split: Split) -> NDArray[np.int64]:
    """Their keys in order, and one more at which every search ends."""
    rows = database.connection.sql(f"SELECT subject_id, visit_index FROM chosen WHERE split = '{split}'")
    return np.append(np.sort(_visit_keys(rows.to_arrow_table())), _PAST_EVERY_VISIT)


def _visit_keys(rows: pa.Table | pa.RecordBatch) -> NDArray[np.int64]:
    subjects: NDArray[np.int64] = np.asarray(rows["subject_id"], np.int64)
    visits: NDArray[np.int32] = np.asarray(rows["visit_index"])
    return subjects << 32 | visits


def _runs(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The key and the length of each run of equal keys."""
    ends = np.append(np.flatnonzero(keys[1:] != keys[:-1]), len(keys) - 1)
    return keys[ends], np.diff(ends, prepend=-1)


class _Writer:
    """Writes row groups of one size, so that a file's hash depends on its own rows and on no others."""

    def __init__(self, table: Table, folder: Path) -> None:
        schema = pa.schema(field.with_nullable(False) for field in table.schema)
        self.file = pq.ParquetWriter(
            folder / table.path, schema, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED"
        )
        self.waiting = schema.empty_table()
        self.rows = 0

    def add(self, facts: pa.RecordBatch) -> None:
        if len(facts):
            self.rows += len(facts)
            self.waiting = pa.concat_tables([self.waiting, pa.table(facts).cast(self.waiting.schema)])
        if len(self.waiting) >= GROUP_ROWS:
            self._write_group()

    def close(self) -> None:
        with self.file:
            if len(self.waiting):
                self._write_group()

    def _write_group(self) -> None:
        self.file.write_table(self.waiting[:GROUP_ROWS].combine_chunks())
        self.waiting = self.waiting[GROUP_ROWS:]
