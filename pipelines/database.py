"""A DuckDB connection that stays offline, keeps to the study's limits, and speaks in our tables."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..schemas.study.study import Study
from ..schemas.tables.table import Table

_shared_engine: ContextVar[duckdb.DuckDBPyConnection | None] = ContextVar("shared_engine", default=None)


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

    @contextmanager
    def branch(self) -> Iterator["Database"]:
        """A second connection, for another thread. It is one transaction, which sees no later change."""
        ((name,),) = self.run("SELECT current_database()").fetchall()
        with self.connection.cursor() as connection:
            # A transaction takes its view of a database only when it first looks into it.
            connection.execute(
                f"SET enable_progress_bar = false; USE {name}; BEGIN; DROP VIEW IF EXISTS no_such_view"
            )
            yield Database(connection, self.scratch)
            connection.commit()

    def open(self, folder: Path, *tables: Table, prefix: str = "") -> None:
        """Make each table a view, named as its file is."""
        for table in tables:
            self.open_file(folder / table.path, prefix + table.name)

    def open_file(self, parquet: Path, view: str) -> None:
        # A view takes no parameter, so DuckDB quotes the path.
        path = duckdb.ConstantExpression(literal_path(parquet))
        self.run(f'CREATE OR REPLACE VIEW "{view}" AS FROM read_parquet({path}, hive_partitioning = false)')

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
    """An empty database. Its scratch is patient-level, so it goes in the folder `near`, not the system's."""
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=near) as scratch:
        shared = _shared_engine.get()
        with _attach_to(shared) if shared else _start_engine(study, Path(scratch)) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection, Path(scratch))


@contextmanager
def sharing_one_engine(study: Study, output: Path) -> Iterator[None]:
    """Within the block DuckDB starts only once, and all its databases together keep to the study's limits."""
    with (
        tempfile.TemporaryDirectory(prefix=".staging-spill-", dir=output) as scratch,
        _start_engine(study, Path(scratch)) as engine,
    ):
        outer = _shared_engine.get()
        _shared_engine.set(engine)
        try:
            yield
        finally:
            _shared_engine.set(outer)


def _start_engine(study: Study, scratch: Path) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        # The system caches files too, and one stage may replace a file that another has read.
        "enable_external_file_cache": False,
        "memory_limit": f"{study.memory_limit}B",
        "temp_directory": str(scratch / "spill"),
    }
    if study.threads:
        config["threads"] = study.threads
    return duckdb.connect(config=config)


@contextmanager
def _attach_to(engine: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    name = f"database_{uuid.uuid4().hex}"
    with engine.cursor() as keeper:
        keeper.execute(f"ATTACH ':memory:' AS {name}")
        try:
            with engine.cursor() as connection:
                yield connection.execute(f"USE {name}")
        finally:
            keeper.execute(f"DETACH {name}")
