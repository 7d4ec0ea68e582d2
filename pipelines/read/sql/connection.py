"""One transaction that cannot write, and that sees the whole database as it stood at one moment."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ....schemas.errors import UserError, did_you_mean
from ....schemas.messages import lazy_gettext, paragraph
from ....schemas.study.input import DatabaseUrl, as_typed, locate_input
from .failures import DatabaseAwayError, login_failure, plain_failures

SCHEMA = "schema"
"""The URL's one option that is ours, and not the driver's."""

_MYSQL = (
    "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
)
_BEGINNINGS = {
    "sqlite": ("BEGIN",),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL DateStyle = ISO",
        # Else a cursor is planned for its first rows, and all are wanted.
        "SET LOCAL cursor_tuple_fraction = 1",
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "oracle": ("SET TRANSACTION READ ONLY",),
    "mssql": ("SET TRANSACTION ISOLATION LEVEL SNAPSHOT",),
}
_POSTGRES_OPTIONS = {
    "application_name": "cgtkg",
    "client_encoding": "utf8",
    # Without these, a server that has vanished is awaited for hours.
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_REPLACED_IN_POSTGRES = """
    SELECT count(*) FROM pg_locks LEFT JOIN pg_class ON pg_class.oid = relation
    WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND (pg_class.oid IS NULL OR relfilenode NOT IN (0, pg_relation_filenode(relation)))"""


def parts_of(url: DatabaseUrl) -> sa.URL:
    """With the password of CGTKG_INPUT, if that names the same database and the URL is a remembered one."""
    with suppress(UserError):
        if not url.has_password and (named := locate_input(os.environ.get("CGTKG_INPUT", ""))) == url:
            return sa.make_url(as_typed(named))
    return sa.make_url(as_typed(url))


@contextmanager
def read_only(url: DatabaseUrl, encoding: str | None = None) -> Iterator[sa.Connection]:
    """The transaction. It is never committed. `encoding` is that of a SQLite file's text."""
    engine = _engine(url, encoding)
    try:
        connection = engine.connect()
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
        raise login_failure(url, error) from None
    try:
        with plain_failures(url):
            for statement in _BEGINNINGS[engine.name]:
                connection.exec_driver_sql(statement)
            yield connection
            # PostgreSQL shows a table as empty, if it was truncated and filled after the snapshot began.
            if engine.name == "postgresql" and connection.scalar(sa.text(_REPLACED_IN_POSTGRES)):
                raise DatabaseAwayError(
                    lazy_gettext("A table of {url} was loaded anew while it was read. Run again.", url=url)
                )
    finally:
        with suppress(sa.exc.DBAPIError):
            connection.close()


def _engine(url: DatabaseUrl, encoding: str | None) -> sa.Engine:
    parts = parts_of(url).difference_update_query([SCHEMA])
    kind = parts.get_backend_name()
    if kind not in _BEGINNINGS:
        hint = did_you_mean(kind, _BEGINNINGS) or lazy_gettext("Export the tables as Parquet or CSV.")
        raise UserError(
            paragraph(
                lazy_gettext(
                    "A database's URL must start with one of: {names}.", names=", ".join(_BEGINNINGS)
                ),
                hint,
            )
        )
    options: dict[str, Any] = {}
    if kind == "sqlite":
        options["creator"] = lambda: _open_sqlite(Path(parts.database or ""), encoding)
    elif kind == "postgresql":
        parts = parts.set(drivername="postgresql+psycopg", query=_POSTGRES_OPTIONS | dict(parts.query))
    try:
        return sa.create_engine(parts, poolclass=sa.NullPool, **options)
    except ImportError as error:
        if kind == "postgresql":
            raise UserError(
                lazy_gettext("PostgreSQL needs the driver psycopg: pip install 'psycopg[binary]'.")
            ) from None
        raise UserError(
            lazy_gettext(
                "{url} needs the driver {driver}, which is not installed.", url=url, driver=error.name
            )
        ) from None
    except sa.exc.ArgumentError:
        raise UserError(
            lazy_gettext("SQLAlchemy does not know the driver, or an option, in {url}.", url=url)
        ) from None


def _open_sqlite(file: Path, encoding: str | None) -> sqlite3.Connection:
    if not file.is_file():
        siblings = [path.name for path in file.parent.iterdir()] if file.parent.is_dir() else []
        hint = did_you_mean(file.name, siblings) or lazy_gettext(
            "An absolute path has four slashes after 'sqlite:'."
        )
        raise DatabaseAwayError(paragraph(lazy_gettext("There is no SQLite file {file}.", file=file), hint))
    connection = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, isolation_level=None)
    if encoding:
        connection.text_factory = lambda text: text.decode(encoding)
    return connection
