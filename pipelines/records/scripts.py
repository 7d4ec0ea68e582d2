"""The SQL files beside this one, and Python's rows on their way to them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from ..database import Database


def text_of(script: str) -> str:
    return Path(__file__).with_name(f"{script}.sql").read_text(encoding="utf-8")


def run_script(db: Database, name: str) -> None:
    db.run(text_of(name))


def insert(db: Database, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Add rows that have all of a table's columns, in their order."""
    if columns := list(zip(*rows, strict=True)):
        insert_columns(db, table, **{f"c{place}": column for place, column in enumerate(columns)})


def insert_columns(db: Database, table: str, **columns: object) -> None:
    db.connection.from_arrow(pa.table(columns)).insert_into(table)
