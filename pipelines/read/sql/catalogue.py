"""Which of a database's tables and views a study's names mean."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from ....schemas.errors import UserError, did_you_mean
from ....schemas.messages import any_of, lazy_gettext, paragraph
from ....schemas.study.input import DatabaseUrl
from ..files import TABLE_SUFFIX
from .connection import SCHEMA, parts_of

_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys"}


class Stored(NamedTuple):
    """A table or a view."""

    schema: str
    name: str


class Catalogue:
    """A database's tables. A bare name is sought in the home schemas: the URL's, or else the user's own.

    Names never mix two homes unasked, since another schema may hold last year's tables, or another site's.
    """

    def __init__(self, connection: sa.Connection, url: DatabaseUrl) -> None:
        self.connection, self.url, self.inspector = connection, url, sa.inspect(connection)
        self._listed: dict[str, list[Stored]] = {}
        options = parts_of(url).normalized_query.get(SCHEMA, ())
        self.chosen = [self._schema_named(name.strip()) for option in options for name in option.split(",")]
        self._move_to(self.chosen or self._default_schemas())

    def settle(self, required: Sequence[Sequence[str]]) -> None:
        """Move to the one schema that has a table for each list of patterns, if home has none of them."""
        bare = [patterns for patterns in required if not any(map(self._qualified, patterns))]
        if self.chosen or not bare or any(_among(self.at_home, one) for patterns in bare for one in patterns):
            return
        fitting = [
            schema
            for schema in self._schemas
            if all(any(_among(self._tables(schema), one) for one in patterns) for patterns in bare)
        ]
        if fitting:
            self._move_to([self._only(fitting)])

    @property
    def at_home(self) -> list[Stored]:
        """The tables that a bare name can mean. An earlier schema's hides a later one's."""
        by_name = {table.name: table for schema in reversed(self.home) for table in self._tables(schema)}
        return sorted(by_name.values(), key=lambda table: table.name)

    def name_of(self, table: Stored) -> str:
        return table.name if table in self.at_home else f"{table.schema}.{table.name}"

    def find(self, patterns: Sequence[str], *, required: bool, anywhere: bool = False) -> list[Stored]:
        """The tables that match a pattern. A dictionary may lie `anywhere`, as OMOP's vocabulary does."""
        found: list[Stored] = []
        for pattern in patterns:
            own = self._qualified(pattern) or _among(self.at_home, pattern)
            if not own and anywhere and not self.chosen and (others := self._elsewhere(pattern)):
                own = _among(self._tables(self._only(others)), pattern)
            found += own
        if required and not found:
            raise UserError(
                paragraph(
                    lazy_gettext(
                        "{url} has no table or view named {names}.", url=self.url, names=any_of(patterns)
                    ),
                    self._advice(patterns[0]),
                )
            )
        return list(dict.fromkeys(found))

    def for_source(self, name: str) -> list[Stored]:
        """The table of a source that names none: that of its own name, or the only one."""
        self.settle([[name]])
        self.settle([["*"]])
        if len(found := _among(self.at_home, name) or self.at_home) != 1:
            raise UserError(
                lazy_gettext(
                    "The source '{name}' does not say which table of {url} it reads. Name one under its "
                    "'file'; `cgtkg init URL` drafts such a study.",
                    name=name,
                    url=self.url,
                )
            )
        return found

    def _advice(self, pattern: str) -> str:
        if others := self._elsewhere(pattern):
            return lazy_gettext(
                "The schema '{name}' has one: list the schemas to read in the URL, as ?schema=a,b.",
                name=others[0],
            )
        names = [table.name for table in self.at_home]
        return did_you_mean(pattern, names) or lazy_gettext("Check the URL, and the study's 'file'.")

    def _elsewhere(self, pattern: str) -> list[str]:
        """The schemas with a table of this very name."""
        return [
            schema
            for schema in self._schemas
            if any(table.name.casefold() == pattern.casefold() for table in self._tables(schema))
        ]

    def _only(self, schemas: list[str]) -> str:
        if len(schemas) > 1:
            raise UserError(
                f"{self.url} has such tables in several schemas: {', '.join(schemas[:8])}. "
                f"List those to read in the URL, as in ?schema={schemas[0]}."
            )
        return schemas[0]

    def _qualified(self, pattern: str) -> list[Stored]:
        """The tables that `schema.table` names."""
        named, dot, table = pattern.partition(".")
        schemas = [schema for schema in self._schemas if schema.casefold() == named.casefold()] if dot else []
        return _among(self._tables(named if named in schemas else schemas[0]), table) if schemas else []

    def _schema_named(self, name: str) -> str:
        if not (alike := [schema for schema in self._schemas if schema.casefold() == name.casefold()]):
            raise UserError(
                paragraph(
                    lazy_gettext("{url} has no schema '{name}'.", url=self.url, name=name),
                    did_you_mean(name, self._schemas),
                )
            )
        return name if name in alike else alike[0]

    def _default_schemas(self) -> list[str]:
        if self.connection.dialect.name == "postgresql":
            return list(self.connection.scalars(sa.text("SELECT unnest(current_schemas(false))")))
        return [self.inspector.default_schema_name or "main"]

    def _move_to(self, schemas: list[str]) -> None:
        self.home = schemas
        if self.connection.dialect.name == "postgresql":
            # A query's bare names then mean the same tables.
            path = ", ".join(map(self.connection.dialect.identifier_preparer.quote_identifier, schemas))
            setting = (
                "SELECT set_config('search_path', :path || ', ' || current_setting('search_path'), true)"
            )
            if path:
                self.connection.execute(sa.text(setting), {"path": path})

    @cached_property
    def _schemas(self) -> list[str]:
        return sorted(set(self.inspector.get_schema_names()) - _SYSTEM_SCHEMAS)

    def _tables(self, schema: str) -> list[Stored]:
        if schema not in self._listed:
            names = self.inspector.get_table_names(schema) + self.inspector.get_view_names(schema)
            if self.connection.dialect.name == "postgresql":
                names += self.inspector.get_materialized_view_names(schema)
                names += self.inspector.get_foreign_table_names(schema)  # type: ignore[attr-defined]
            self._listed[schema] = [Stored(schema, name) for name in sorted(names)]
        return self._listed[schema]


def _among(tables: Sequence[Stored], pattern: str) -> list[Stored]:
    """The table so spelled, or those that match in any letter case. `visits.csv` names `visits` too."""
    if exact := [table for table in tables if table.name == pattern]:
        return exact
    spellings = {pattern.casefold(), TABLE_SUFFIX.sub("", pattern).casefold()}
    alike = [table for table in tables if table.name.casefold() in spellings]
    if len(alike) > 1:
        raise UserError(f"'{pattern}' may mean '{alike[0].name}' or '{alike[1].name}'. Spell it as one is.")
    return alike or [
        table for table in tables if any(fnmatchcase(table.name.casefold(), one) for one in spellings)
    ]
