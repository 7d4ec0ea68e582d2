"""Dagster's SQLite storage for a process that writes a run, with its connections kept open.

Dagster makes a new engine for every statement, so it compiles the statement and reads the schema each time.
That would be a third of a small build. The files are the same either way.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from sqlalchemy import Connection, Engine, create_engine, inspect

_WAIT_SECONDS = 30
"""For another process that is writing, such as the UI's sensor."""


class OpenEventLog(SqliteEventLogStorage):
    def __init__(self, folder: str) -> None:
        self.engines: dict[str | None, Engine] = {}
        """One for each run's file, and under None one for the index of all runs."""
        super().__init__(folder)

    def _engine(
        self, run_id: str | None, connect: Callable[[], AbstractContextManager[Connection]]
    ) -> Engine:
        if run_id not in self.engines:
            with connect() as first:  # Dagster's own makes the tables.
                self.engines[run_id] = create_engine(
                    first.engine.url, connect_args={"timeout": _WAIT_SECONDS}
                )
        return self.engines[run_id]

    def index_connection(self) -> AbstractContextManager[Connection]:
        return self._engine(None, super().index_connection).begin()

    @contextmanager
    def run_connection(self, run_id: str | None = None) -> Iterator[Connection]:
        with self._engine(run_id, partial(super().run_connection, run_id)).connect() as connection:
            with connection.begin():
                yield connection
            # The UI follows a run by watching its file, which an open connection would leave untouched.
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def has_table(self, table_name: str) -> bool:
        with self.index_connection() as connection:
            return inspect(connection).has_table(table_name)

    def dispose(self) -> None:
        for engine in self.engines.values():
            engine.dispose()
        super().dispose()


class OpenStorage(DagsterSqliteStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        super().__init__(base_dir, inst_data)
        usual = super().event_log_storage
        assert isinstance(usual, SqliteEventLogStorage)
        self.event_log = OpenEventLog(str(Path(usual.path_for_shard("any")).parent))

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenStorage":
        return cls(config_value["base_dir"], inst_data)

    @property
    def event_log_storage(self) -> OpenEventLog:
        return self.event_log

    def register_instance(self, instance: dg.DagsterInstance) -> None:
        super().register_instance(instance)
        if not self.event_log.has_instance:
            self.event_log.register_instance(instance)
