"""The keys by which a database's rows are found again, as a file's are by their numbers."""

from collections.abc import Sequence
from pathlib import Path

from ...schemas.tables.records import KEYED_QUARANTINE, KEYS, QUARANTINE, RowOutcome, Rule
from ..database import Database, literal_path
from ..fields import find_identifier, is_identifier
from ..read.files import InputFile
from ..read.sql.copies import InputTable
from .columns import constant

JUDGED_KEYS = 1_000

_CITED_ROWS = f"""
    SELECT file, row FROM parts JOIN (
        SELECT part, row FROM observations UNION ALL SELECT part, row FROM faults
        UNION ALL SELECT part, row FROM suspect_places
        UNION ALL SELECT part, row FROM ledger WHERE outcome = '{RowOutcome.OUTSIDE}'
    ) USING (part)"""


def save_keys(db: Database, files: Sequence[InputFile], staging: Path) -> None:
    """Store the key of each row that an output cites, and add it to the quarantine. Files have no keys."""
    tables = dict.fromkeys(file for file in files if isinstance(file, InputTable) and file.keys)
    if not (keyed := " UNION ALL ".join(_keys_of(db, table) for table in tables)):
        return
    # A stray identifier may stand in a key too.
    strays = f"""
        SELECT DISTINCT key FROM ({keyed}) SEMI JOIN (
            SELECT file, row FROM faults JOIN parts USING (part) WHERE rule = '{Rule.IDENTIFIER}'
        ) USING (file, row)"""
    withheld = [key for (key,) in db.run(strays).fetchall() if find_identifier(key)]
    cited = f"""
        FROM ({keyed}) SEMI JOIN ({_CITED_ROWS}) USING (file, row)
        WHERE key NOT IN (SELECT unnest({constant(db, withheld)}::VARCHAR[])) ORDER BY file, row"""
    db.save(KEYS, staging, cited)
    db.open(staging, KEYS, QUARANTINE, prefix="saved_")
    db.run("CREATE TABLE keyed_quarantine AS FROM saved_quarantine LEFT JOIN saved_keys USING (file, row)")
    db.save(KEYED_QUARANTINE, staging, 'FROM keyed_quarantine ORDER BY file, row, "column", rule, source')


def _keys_of(db: Database, table: InputTable) -> str:
    """SQL for each row's key, written as `visit_id=7, line=2`. It is never a column of identifiers."""
    path = constant(db, literal_path(table.path))
    copy = f"read_parquet({path}, file_row_number = true, hive_partitioning = false)"
    fitting = (key for key in table.keys if not any(_identifies(db, copy, table.column_of(c)) for c in key))
    pairs = [f"concat({constant(db, f'{name}=')}, {table.column_of(name)})" for name in next(fitting, ())]
    key = f"concat_ws(', ', {', '.join(pairs)})" if pairs else "NULL::VARCHAR"
    return f"""
        SELECT {constant(db, table.name)} AS file, file_row_number + 1 AS row, {key} AS key
        FROM {copy} WHERE key IS NOT NULL"""


def _identifies(db: Database, copy: str, column: str) -> bool:
    some = f"SELECT {column} FROM {copy} WHERE {column} NOT NULL ORDER BY hash({column}) LIMIT {JUDGED_KEYS}"
    values = db.run(some).fetchall()
    return sum(bool(is_identifier(value)) for (value,) in values) > len(values) / 2
