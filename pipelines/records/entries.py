"""A source's rows as integers: where each stands in its file, its row key, and its cells."""

from collections.abc import Sequence

from ..database import Database
from .columns import RawTable
from .scripts import insert
from .sources import OpenSource

PATIENT_ROLES = {"sex", "birth", "death", "age"}
FIELDS_AT_ONCE = 16
"""So many fields share one index of the row keys, which takes longer to build than a field to enter."""


def describe_source(db: Database, source: OpenSource) -> None:
    """Add the source to `sources`, and its files to `parts`."""
    spec = source.spec
    declares = spec.declares_visits
    joins = not declares and bool(spec.visit_id or spec.time)
    attach = (spec.attach.to, spec.attach.within_days) if spec.attach else (None, None)
    traits = (
        declares,
        joins,
        not spec.patient_id,
        bool(spec.facts),
        bool(PATIENT_ROLES & source.roles.keys()),
    )
    insert(db, "sources", [(source.number, source.name, *traits, *attach)])
    if source.wide_visit > 1:
        return
    for number, part in enumerate(source.columns.parts, source.first_part):
        blank, visits = part.empty + part.repeated_headers, len(spec.wide_visits) or 1
        insert(
            db, "parts", [(number, source.number, part.file, part.sheet, part.rows + blank, blank, visits)]
        )


def add_entries(db: Database, source: OpenSource, row_keys: RawTable, tables: Sequence[RawTable]) -> None:
    """Add each row to `entries`, once for each of its cells, and drop the tables of raw text."""
    lines = f"FROM {source.rows} AS lines"
    fields = [
        f"SELECT lines.*, cell, {not place} AS is_leading {lines} "
        f"{'JOIN' if place else 'LEFT JOIN'} {table.name} ON {table.match}"
        for place, table in enumerate(tables)
    ] or [f"SELECT *, NULL AS cell, true AS is_leading {lines}"]
    for first in range(0, len(fields), FIELDS_AT_ONCE):
        db.run(f"""
            INSERT INTO entries SELECT {source.first_part} + part, row, row_key, cell, is_leading
            FROM ({" UNION ALL ".join(fields[first : first + FIELDS_AT_ONCE])}) AS lines
            JOIN {row_keys.name} ON {row_keys.match}
        """)
    for table in (*tables, row_keys):
        db.run(f"DROP TABLE {table.name}")
    if source.wide_visit and not (source.spec.visit_date or source.spec.visit_number):
        # Columns that a patient left empty are no visit.
        db.run(f"""
            UPDATE written SET visit_number = '{source.wide_visit}'
            WHERE source = {source.number} AND row_key IN (SELECT row_key FROM entries WHERE cell NOT NULL)
        """)


def add_malformed(db: Database, sources: Sequence[OpenSource]) -> None:
    """Note the malformed rows, and their patients: in the usual column or, if fields shifted, in any."""
    for source in sources:
        if source.wide_visit > 1 or not any(part.malformed for part in source.columns.parts):
            continue
        view = source.columns.view
        db.run(f"INSERT INTO malformed SELECT {source.first_part} + part, row FROM {view} WHERE malformed")
        any_id = f"at_site({source.site}, as_id(as_key(trimmed(cell))))"
        if not source.spec.patient_id:
            db.run(f"INSERT INTO malformed_visits SELECT {any_id} FROM {view}_malformed")
        elif source.wide_visit or source.roles.keys() & {"visit_id", "visit_date", "visit_number", "time"}:
            db.run(f"""
                INSERT INTO malformed_patients
                WITH in_place AS (
                    SELECT part, row,
                        at_site({source.site}, as_id(as_key({source.columns.sql(source.spec.patient_id)})))
                        AS patient_id
                    FROM {view} WHERE malformed AND patient_id IN (SELECT patient_id FROM written)
                )
                SELECT patient_id FROM in_place
                UNION SELECT {any_id}
                FROM {view}_malformed ANTI JOIN in_place USING (part, row)
            """)
