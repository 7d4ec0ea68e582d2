"""How tables join: by ids that they share, and by dictionaries of codes."""

from typing import Any

from .column import MOST, Column
from .source import DraftSource
from .tables import Table
from .words import mentions, rank_as

SHORTEST_TELLING_NUMBER = 6
"""Shorter numbers are alike in any two tables that count from 1."""


def unpadded(column: Column) -> set[str]:
    return {cell.lstrip("0") if cell.isdigit() else cell for cell in column.values}


def joining_column(key: Column, columns: list[Column]) -> Column | None:
    """The first of these columns that holds the key's ids, whatever it is called."""
    ids = {cell for cell in unpadded(key) if not cell.isdigit() or len(cell) >= SHORTEST_TELLING_NUMBER}
    for column in columns if ids else ():
        own = unpadded(column)
        if len(own & ids) > min(len(own), len(ids)) / 2:
            return column
    return None


def cites(source: DraftSource, column: Column, main: DraftSource, key: Column) -> bool:
    """Whether a column holds ids of `main`'s visits, and under the same patients where both say whose."""
    if not (shared := unpadded(column) & unpadded(key)):
        return False
    if not ("patient_id" in source.roles and "patient_id" in main.roles):
        return True
    pairs = _pairs(source.roles["patient_id"], column) & _pairs(main.roles["patient_id"], key)
    return len({visit for _, visit in pairs}) > MOST * len(shared)


def _pairs(patient: Column, visit: Column) -> set[tuple[str, str]]:
    return {
        (whose.lstrip("0"), one.lstrip("0")) for whose, one in zip(patient.cells, visit.cells, strict=True)
    }


def add_lookups(source: DraftSource, others: list[Table]) -> list[Table]:
    """Name the source's codes by the tables that spell them out, and return those tables."""
    used = []
    for relation, entry in source.facts.items():
        columns = [column for column, own in source.fact_columns.items() if own == relation]
        if not columns or not all(column.holds_codes for column in columns) or "{" in str(entry.get("code")):
            continue
        codes = {cell for column in columns for cell in column.values}
        for table in others:
            if lookup := _lookup(table, codes, columns[0]):
                entry["lookup"] = lookup
                used.append(table)
                break
    return used


def _lookup(table: Table, codes: set[str], cited: Column) -> dict[str, Any] | None:
    names = [c for c in table.columns if mentions(c.title, "name") or rank_as("name", c.title) == 0]
    names = [column for column in names if not column.is_private and not column.holds_codes]
    code = table.column(cited.name) or joining_column(cited, table.columns)
    if not (table.shows_header and names and code and code.is_unique and codes & code.values.keys()):
        return None
    name = names[0].name if names[0].is_unique else f"{{{code.name}}} {{{names[0].name}}}"
    sheet = {"sheet": table.sheets[0]} if table.sheets else {}
    return {"file": table.files, **sheet, "code": code.name, "name": name}
