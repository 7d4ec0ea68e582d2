"""A table or a query, and its rows as text, a batch at a time. Every name is quoted by SQLAlchemy."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from ....schemas.errors import UserError
from ....schemas.messages import lazy_gettext
from ..parquet import LARGEST_EXACT
from .catalogue import Catalogue, Stored
from .failures import WRITES, failure_sentence, plain_failures

BATCH_BYTES = 8_000_000
BATCH_ROWS = 20_000
FIRST_BATCH_ROWS = 100

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_READS = re.compile(r"[\s(]*(select|with|values|table)\b", re.IGNORECASE)
_WRITES = re.compile(r";|\b(into|update|delete)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Selection:
    catalogue: Catalogue
    name: str
    """As the quarantine and `trace` give it."""
    title: str
    """As a message gives it."""
    rows: sa.FromClause
    columns: tuple[str, ...]
    primary_key: tuple[str, ...] = ()

    @classmethod
    def of_table(cls, catalogue: Catalogue, table: Stored) -> Self:
        name, inspector = catalogue.name_of(table), catalogue.inspector
        with (
            plain_failures(catalogue.url, title := lazy_gettext("the table {name}", name=name)),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore", sa.exc.SAWarning)  # Of column types, which are not needed.
            columns = tuple(column["name"] for column in inspector.get_columns(table.name, table.schema))
            key = inspector.get_pk_constraint(table.name, table.schema)["constrained_columns"]
        # OMOP's tables are often loaded without their constraints.
        key = key or [column for column in columns if column.casefold() == f"{table.name.casefold()}_id"]
        rows = sa.table(_quoted(catalogue, table.name), schema=_quoted(catalogue, table.schema))
        return cls(catalogue, name, title, rows, columns, tuple(key))

    @classmethod
    def of_query(cls, catalogue: Catalogue, source: str, query: str) -> Self:
        # The transaction cannot write. This says so before the server is asked, and allows one statement.
        bare = _QUOTED_OR_COMMENT.sub(lambda found: " " * len(found[0]), query)
        end = len(bare.rstrip()) - 1 if bare.rstrip().endswith(";") else len(bare)
        title = lazy_gettext("the query of source '{source}'", source=source)
        if not _READS.match(bare) or _WRITES.search(bare[:end]):
            raise UserError(failure_sentence(WRITES, catalogue.url, title))
        rows = sa.text(query[:end].replace(":", r"\:") + "\n").columns().subquery("source_rows")
        no_rows = sa.select(sa.text("*")).select_from(rows).where(sa.false())
        with plain_failures(catalogue.url, title), _stream(catalogue, no_rows) as result:
            return cls(catalogue, f"query {source}", title, rows, tuple(result.keys()))

    def try_out(self, columns: Sequence[str]) -> None:
        """Fail now if these may not be read. The table can then no longer be dropped or truncated."""
        with plain_failures(self.catalogue.url, self.title):
            _stream(self.catalogue, self._select(columns).where(sa.false())).close()

    def batches(self, columns: Sequence[str], limit: int | None = None) -> Iterator[list[pa.Array]]:
        """These columns' cells, in the server's order. An empty cell is null."""
        statement, size = self._select(columns).limit(limit), FIRST_BATCH_ROWS
        with plain_failures(self.catalogue.url, self.title), _stream(self.catalogue, statement) as result:
            while rows := result.fetchmany(size):
                cells = [_as_text(values) for values in zip(*rows, strict=True)]
                yield cells
                fitting = BATCH_BYTES * len(rows) // sum(column.nbytes for column in cells)
                size = max(1, min(BATCH_ROWS, 4 * size, fitting))

    def _select(self, columns: Sequence[str]) -> "sa.Select[Any]":
        cells: list[Any] = [sa.column(_quoted(self.catalogue, name)) for name in columns]
        if self.catalogue.connection.dialect.name == "postgresql":
            # This writes a value of any type as COPY does. A cast would not, nor would the driver's objects.
            cells = [sa.func.concat(cell) for cell in cells]
        return sa.select(*cells).select_from(self.rows)


def _stream(catalogue: Catalogue, statement: "sa.Select[Any]") -> "sa.CursorResult[Any]":
    """Through a cursor on the server, which also takes only one statement."""
    return catalogue.connection.execute(statement, execution_options={"stream_results": True})


def _quoted(catalogue: Catalogue, name: str) -> sa.quoted_name:
    dialect = catalogue.connection.dialect
    return sa.quoted_name(dialect.denormalize_name(name) if dialect.requires_name_normalize else name, True)


def _as_text(values: Sequence[object]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    text = pa.array(values if kinds <= {str} else map(_written, values), pa.string())
    return pc.if_else(pc.equal(text, ""), None, text)


def _written(value: object) -> str | None:
    """A value as the Parquet reader writes it. Bytes that are no text are written in hexadecimal."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float() if value.is_integer() and abs(value) < LARGEST_EXACT:
            return str(int(value))
        case Decimal():
            return format(value, "f")
        case bytes() | bytearray() | memoryview():
            with suppress(UnicodeError):
                if b"\0" not in bytes(value):
                    return bytes(value).decode()
            return rf"\x{value.hex()}"
    return str(value)
