"""The first rows of each of a database's tables, to draft a study from."""

from collections.abc import Iterable
from pathlib import Path

from ....schemas.errors import UserError
from ....schemas.study.input import DatabaseUrl
from .catalogue import Catalogue
from .connection import read_only
from .copies import InputTable, new_copy, receive
from .failures import DatabaseAwayError
from .selection import Selection

MOST_TABLES = 200


def first_held(url: DatabaseUrl, names: Iterable[str]) -> str | None:
    """The first of these tables that a study would find."""
    with read_only(url) as connection:
        catalogue = Catalogue(connection, url)
        for name in names:
            catalogue.settle([[name]])
            if catalogue.find([name], required=False):
                return name
    return None


def sample_database(url: DatabaseUrl, folder: Path, rows: int, cells: int) -> list[InputTable]:
    """Up to so many rows and cells of each table that the user may read."""
    samples = []
    with read_only(url) as connection:
        catalogue = Catalogue(connection, url)
        catalogue.settle([["*"]])
        if len(tables := catalogue.at_home) > MOST_TABLES:
            raise UserError(
                f"{url} has over {MOST_TABLES} tables, the limit for a draft. "
                "Put views of the records in a schema of their own, and name it in the URL, as ?schema=NAME."
            )
        for table in tables:
            selection = Selection.of_table(catalogue, table)
            if columns := _readable_columns(selection):
                copy = new_copy(folder)
                receive(columns, selection.batches(columns, min(rows, cells // len(columns))), copy)
                samples.append(InputTable(selection.name, copy, columns=columns, copied=columns))
    if not samples:
        raise UserError(f"{url} has no table that its user may read. Check the URL, or ask for access.")
    return samples


def _readable_columns(selection: Selection) -> tuple[str, ...]:
    """Access may be granted column by column."""
    if _may_read(selection, selection.columns):
        return selection.columns
    return tuple(column for column in selection.columns if _may_read(selection, (column,)))


def _may_read(selection: Selection, columns: tuple[str, ...]) -> bool:
    try:
        with selection.catalogue.connection.begin_nested():
            selection.try_out(columns)
    except DatabaseAwayError:
        raise
    except UserError:
        return False
    return True
