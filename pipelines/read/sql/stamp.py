"""A cheap sign of whether a database has been written to, which reads none of its rows."""

from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from ....schemas.store.hashes import hash_json
from ....schemas.study.input import DatabaseUrl
from .catalogue import Catalogue
from .connection import parts_of, read_only
from .plan import Need, plan_reading

# Trying a view or a query locks the tables behind it, so the locks say which tables matter.
_WRITES_IN_POSTGRES = """
    WITH RECURSIVE used AS (
        SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
        UNION SELECT inhrelid FROM pg_inherits JOIN used ON inhparent = relation
    )
    SELECT relkind::text AS kind, oid, relfilenode, n_tup_ins, n_tup_upd, n_tup_del
    FROM used JOIN pg_class ON oid = relation LEFT JOIN pg_stat_all_tables ON relid = oid
    WHERE relkind IN ('r', 'm', 'f') AND relnamespace <> 'pg_catalog'::regnamespace ORDER BY oid"""
_COUNTS_WRITES = "SELECT current_setting('track_counts')::boolean AND NOT pg_is_in_recovery()"
_FOREIGN_TABLE = "f"


def database_stamp(url: DatabaseUrl, needs: Sequence[Need]) -> str | None:
    """It changes with any write to the study's tables. None where the database does not tell."""
    parts = parts_of(url)
    with read_only(url) as connection:
        if parts.get_backend_name() == "sqlite":
            # A reader may leave an empty log behind.
            files = [Path(f"{parts.database}{suffix}") for suffix in ("", "-wal")]
            states = [file.stat() for file in files if file.exists()]
            return hash_json([(state.st_size, state.st_mtime_ns) for state in states if state.st_size])
        if parts.get_backend_name() != "postgresql" or not connection.scalar(sa.text(_COUNTS_WRITES)):
            return None
        plan_reading(Catalogue(connection, url), needs)
        tables = connection.execute(sa.text(_WRITES_IN_POSTGRES)).all()
    is_told = tables and all(table.kind != _FOREIGN_TABLE for table in tables)
    return hash_json(list(map(tuple, tables))) if is_told else None
