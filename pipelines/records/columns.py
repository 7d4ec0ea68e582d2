"""A study's column expressions as SQL over a table of text cells."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple, Self

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.study.sources import alternatives
from ..database import Database
from ..read.files import InputFile
from ..read.passed_over import PassedOver
from ..read.table import SourceFile, Wanted, read_table

SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
ALWAYS_MISSING = (
    *("", "null", "(null)", "<null>", "[null]", "\\n", "nan", "<na>", "."),
    *("dbnull", "system.dbnull", "&nbsp;", "&nbsp", "&#160;", "&#xa0;", *SPREADSHEET_ERRORS),
)
"""What databases, spreadsheets and other programs write for no value. Not `NA`, which may be sodium."""

ROUNDED_BY_A_SPREADSHEET = re.compile(r"^-?\d([.,]\d+[Ee]\+?|[Ee]\+)\d+$")

_serial = count()


def constant(db: Database, value: object) -> str:
    """SQL for a user's text, which never becomes part of a statement itself."""
    name = f"constant_{next(_serial)}"
    db.run(f"SET VARIABLE {name} = $value", value=value)
    return f"getvariable('{name}')"


def column_names(value: str) -> list[str]:
    return list(dict.fromkeys(name for pieces in alternatives(value) for name in pieces[1::2]))


class RawTable(NamedTuple):
    """A table of the distinct combinations of some of a source's cells, as they are typed."""

    name: str
    keys: dict[str, str]
    """Its columns, each with the SQL that gives it from a row of the source."""

    @property
    def selection(self) -> str:
        return ", ".join(f"{sql} AS {key}" for key, sql in self.keys.items())

    @property
    def match(self) -> str:
        """The condition that joins the source's rows, called `lines`, to it."""
        own = {key: f"lines.{key}" if key == sql else sql for key, sql in self.keys.items()}
        return " AND ".join(f"{sql} IS NOT DISTINCT FROM {self.name}.{key}" for key, sql in own.items())


@dataclass(frozen=True)
class Columns:
    """A table, opened for the values that a study asks of it."""

    db: Database
    view: str
    parts: tuple[SourceFile, ...]
    keys: dict[str, str]
    """The view's column for each name that some part has."""
    passed_over: tuple[PassedOver, ...]
    missing_in: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def open(
        cls,
        db: Database,
        files: Sequence[InputFile],
        needed: Iterable[str],
        optional: Iterable[str] = (),
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Read the files, each of which must have one alternative of each value that is `needed`."""
        needed = list(dict.fromkeys(needed))
        keys = _keys([*needed, *optional])
        view = f"table_{next(_serial)}"
        table = read_table(db, view, files, _wanted(keys, needed), sheet, encoding)
        parts = table.parts
        for part in parts:
            for value in needed:
                _check_complete(part, value, keys)
        found = {name: key for name, key in keys.items() if any(key in part.headers for part in parts)}
        return cls(db, view, parts, found, table.passed_over)

    def with_missing(self, missing_in: Mapping[str, Sequence[str]]) -> Self:
        return replace(self, missing_in={name.casefold(): words for name, words in missing_in.items()})

    def keys_of(self, *values: str | None) -> list[str]:
        """The view's columns that these values are made from."""
        names = (name for value in values for pieces in self._found(value) for name in pieces[1::2])
        return list(dict.fromkeys(self.keys[name] for name in names))

    def header(self, key: str) -> str:
        return next(part.headers[key] for part in self.parts if key in part.headers)

    def headers(self, *values: str | None) -> str:
        return ", ".join(map(self.header, self.keys_of(*values)))

    def sql(self, value: str | None, missing: Sequence[str] = (), macro: str = "") -> str:
        """A row's value, trimmed; null if it has none. Each alternative goes through `macro`."""
        choices = [f"{macro}({' || '.join(self._pieces(pieces, missing))})" for pieces in self._found(value)]
        return f"coalesce({', '.join(choices)})" if choices else "NULL::VARCHAR"

    def _found(self, value: str | None) -> list[list[str]]:
        choices = alternatives(value) if value else []
        return [pieces for pieces in choices if all(name in self.keys for name in pieces[1::2])]

    def _pieces(self, pieces: list[str], missing: Sequence[str]) -> Iterable[str]:
        for place, piece in enumerate(pieces):
            if place % 2:
                words = (*ALWAYS_MISSING, *missing, *self.missing_in.get(piece.casefold(), ()))
                yield f"given({self.keys[piece]}, {constant(self.db, [word.lower() for word in words])})"
            elif piece:
                yield constant(self.db, piece)


def wanted_columns(needed: Sequence[str], optional: Sequence[str]) -> list[Wanted]:
    """The columns that `Columns.open` asks of a table."""
    return _wanted(_keys([*needed, *optional]), needed)


def _keys(values: Sequence[str]) -> dict[str, str]:
    names = dict.fromkeys(name for value in values for name in column_names(value))
    return {name: f"c{number}" for number, name in enumerate(names)}


def _wanted(keys: dict[str, str], needed: Sequence[str]) -> list[Wanted]:
    """The columns to ask for. One is required if no alternative does without it; `_n` is any of several."""
    required: set[str] = set()
    any_of: list[Wanted] = []
    for value in needed:
        choices = [pieces[1::2] for pieces in alternatives(value)]
        if shared := set(choices[0]).intersection(*choices):
            required |= shared
        else:
            any_of.append(Wanted(f"_{len(any_of)}", tuple(names[-1] for names in choices)))
    return [Wanted(key, (name,), required=name in required) for name, key in keys.items()] + any_of


def _check_complete(part: SourceFile, value: str, keys: dict[str, str]) -> None:
    lacking = [
        [name for name in pieces[1::2] if keys[name] not in part.headers] for pieces in alternatives(value)
    ]
    if all(lacking):
        name = min(lacking, key=len)[0]
        raise UserError(
            lazy_gettext(
                "{part} has no column '{name}', which '{value}' needs. Name the right one in the study.",
                part=part,
                name=name,
                value=value,
            )
        )
