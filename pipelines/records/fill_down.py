"""Merged cells that were saved as CSV: only the first row of each has its value."""

from collections.abc import Sequence
from dataclasses import replace

from ...schemas.tables.records import Notice
from .columns import Columns


def filled_down(columns: Columns, names: Sequence[str], patient_id: str | None, source: int) -> Columns:
    """The table with the empty cells of these columns taken from above, and the filled rows counted.

    Nothing is carried into another file or patient, nor past a malformed row, which may begin either.
    """
    if not (keys := columns.keys_of(*names)):
        return columns
    view, patient = f"{columns.view}_filled", columns.sql(patient_id)
    earlier = "PARTITION BY part ORDER BY row ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
    filled = ", ".join(
        f"last_value(nullif(trimmed({key}), '') IGNORE NULLS) OVER above AS {key}" for key in keys
    )
    took = " OR ".join(
        f"(coalesce(trimmed(cut.{key}), '') = '' AND count(nullif(trimmed(cut.{key}), '')) OVER above > 0)"
        for key in keys
    )
    columns.db.run(f"""
        CREATE TABLE {view} AS
        WITH marked AS (
            SELECT *, malformed OR lag(malformed) OVER (PARTITION BY part ORDER BY row)
                OR {patient} <> last_value({patient} IGNORE NULLS) OVER ({earlier}) AS begins
            FROM {columns.view}
        ),
        cut AS (
            SELECT *, count(*) FILTER (begins) OVER (PARTITION BY part ORDER BY row) AS run FROM marked
        )
        SELECT * EXCLUDE (begins, run) REPLACE ({filled}), {took} AS is_filled
        FROM cut WINDOW above AS (PARTITION BY part, run ORDER BY row);

        CREATE VIEW {view}_malformed AS FROM {columns.view}_malformed;

        INSERT INTO notices
        SELECT '{Notice.FILLED_DOWN}', {source}, count(*) FILTER (is_filled), count(*) FROM {view};
    """)
    return replace(columns, view=view)
