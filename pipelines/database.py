"""A DuckDB connection that stays offline, keeps to the study's limits, and speaks in our tables."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..schemas.study.study import Study
from ..schemas.tables.table import Table


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self.connection = connection
        self.scratch = scratch
        """A private folder that is deleted with the connection."""

    def run(self, sql: str, **parameters: Any) -> duckdb.DuckDBPyConnection:
        """Users' text goes in `parameters`, as `$name`, and never into `sql`."""
        return self.connection.execute(sql, parameters or None)

    def run_script(self, path: Path) -> None:
        self.run(path.read_text(encoding="utf-8"))

    def count(self, sql: str, **parameters: Any) -> int:
        """The one number that a query gives."""
        return int(self.run(sql, **parameters).fetchall()[0][0] or 0)

    def open(self, folder: Path, *tables: Table, prefix: str = "") -> None:
        """Make each table a view, named as its file is."""
        for table in tables:
            rows = self.connection.read_parquet(literal_path(folder / table.path), hive_partitioning=False)
            rows.create_view(prefix + table.name)

    def save(self, table: Table, folder: Path, sql: str, **parameters: Any) -> int:
        """Write a query's rows as `table`, and count them. Order them: a file's hash is its version."""
        path = folder / table.path
        path.parent.mkdir(parents=True, exist_ok=True)
        types = self.connection.from_arrow(table.schema.empty_table()).types
        columns = ", ".join(
            f'"{name}"::{kind} AS "{name}"' for name, kind in zip(table.schema.names, types, strict=True)
        )
        # Sorted ids are written much faster, and smaller, as differences than through a dictionary.
        ids_only = pa.string() not in table.schema.types
        encoding = ", PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0" if ids_only else ""
        copy = f"COPY (SELECT {columns} FROM ({sql})) TO $saved_to (FORMAT parquet{encoding})"
        return self.count(copy, saved_to=str(path), **parameters)


def literal_path(path: Path) -> str:
    """DuckDB takes every path as a glob, and a folder may well be named `export [2024]`."""
    return "".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(path))


@contextmanager
def connect(study: Study, near: Path) -> Iterator[Database]:
    """Whatever spills is patient-level, so it goes in the private folder `near`, not the system's."""
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=near) as scratch:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{study.memory_limit}B",
            "temp_directory": str(Path(scratch) / "spill"),
        }
        if study.threads:
            config["threads"] = study.threads
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection, Path(scratch))
