"""A source's rows as integers: where each stands in its file, its row key, and its cells."""

from collections.abc import Sequence

from ..database import Database
from .cells import CellTable
from .scripts import insert
from .sources import OpenSource


def describe_source(db: Database, source: OpenSource) -> None:
    spec = source.spec
    declares = spec.declares_visits
    joins = not declares and bool(spec.visit_id or spec.time)
    attach = (spec.attach.to, spec.attach.within_days) if spec.attach else (None, None)
    traits = (declares, joins, not spec.patient_id, bool(spec.facts))
    insert(db, "sources", [(source.number, source.name, *traits, *attach)])
    for number, part in enumerate(source.columns.parts, source.first_part):
        blank = part.empty + part.repeated_headers
        insert(db, "parts", [(number, source.number, part.file, part.sheet, part.rows + blank, blank)])


def add_entries(db: Database, source: OpenSource, tables: Sequence[CellTable]) -> None:
    row_keys = f"row_keys_{source.number}"
    keys = ["kept", *source.columns.keys_of(*source.roles.values())]
    position = f"INSERT INTO entries SELECT {source.first_part} + part, row, row_key"
    keyed = f"FROM {source.rows} AS lines JOIN {row_keys} ON {_alike(row_keys, keys)}"
    if not tables:
        db.run(f"{position}, NULL, true {keyed}")
    for table in tables:
        is_leading = table is tables[0]
        join = "LEFT JOIN" if is_leading else "JOIN"
        db.run(
            f"{position}, cell, {is_leading} {keyed} {join} {table.name} ON {_alike(table.name, table.keys)}"
        )
        db.run(f"DROP TABLE {table.name}")
    db.run(f"DROP TABLE {row_keys}")


def add_malformed(db: Database, sources: Sequence[OpenSource]) -> None:
    """A malformed row's patient stands in the usual column or, if the fields have shifted, in any other."""
    for source in sources:
        if not any(part.malformed for part in source.columns.parts):
            continue
        view = source.columns.view
        db.run(f"INSERT INTO malformed SELECT {source.first_part} + part, row FROM {view} WHERE malformed")
        if not source.spec.patient_id:
            db.run(f"INSERT INTO malformed_visits SELECT as_key(trimmed(cell)) FROM {view}_malformed")
        elif source.roles.keys() & {"visit_id", "visit_date", "visit_number", "time"}:
            db.run(f"""
                INSERT INTO malformed_patients
                WITH in_place AS (
                    SELECT part, row, as_key({source.columns.sql(source.spec.patient_id)}) AS patient_id
                    FROM {view} WHERE malformed AND patient_id IN (SELECT patient_id FROM written)
                )
                SELECT patient_id FROM in_place
                UNION SELECT as_key(trimmed(cell)) FROM {view}_malformed ANTI JOIN in_place USING (part, row)
            """)


def _alike(table: str, keys: Sequence[str]) -> str:
    return " AND ".join(f"lines.{key} IS NOT DISTINCT FROM {table}.{key}" for key in keys)
