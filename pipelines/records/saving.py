"""The record tables that the stage leaves, each with the query that gives it."""

from itertools import chain
from pathlib import Path

from ...schemas.tables.decisions import SIGHTINGS
from ...schemas.tables.records import (
    CELLS,
    FIELDS,
    LEDGER,
    NOTICES,
    OBSERVATIONS,
    OLDEST_AGE,
    PARTS,
    QUARANTINE,
    RECORD_PATIENTS,
    RECORD_VISITS,
    REJECTED,
    SUSPECT_NAMES,
    SUSPECT_PLACES,
    SUSPECTS,
    TERMS,
    UNREAD,
)
from ...schemas.tables.table import Table
from ...schemas.tables.terms import (
    AMBIGUOUS_SYNONYMS,
    REJECTED_FACTS,
    SHAPED_NAMES,
    TEXT_COLUMNS,
    TEXT_TERMS,
    UNREAD_PHRASES,
    as_read,
)
from ..database import Database
from .cells import CellReader
from .meanings import DESCRIBED

# One sort serves twice: an empty OVER clause keeps the order of its input, and sees the row before.
_OBSERVATIONS = """
    SELECT *, (visit <> lag(visit) OVER () OR term <> lag(term) OVER ()) IS NOT FALSE AS is_first
    FROM (
        SELECT visit, term, is_late, part, row, cell
        FROM accepted_facts JOIN finding_terms USING (finding) ORDER BY ALL
    )
"""
_TABLES = {
    RECORD_PATIENTS: "FROM patients ORDER BY patient",
    RECORD_VISITS: f"""
        SELECT *, CASE WHEN years >= 0 THEN least(years, {OLDEST_AGE}) END AS age
        FROM visits JOIN demographics USING (visit) ORDER BY visit""",
    TERMS: "SELECT DISTINCT term, relation, entity_type, name FROM finding_terms ORDER BY term",
    CELLS: """
        SELECT cell, source_name AS source, "column", text FROM cells JOIN sources USING (source)
        SEMI JOIN cell_uses USING (cell) WHERE rule IS NULL ORDER BY cell""",
    PARTS: """
        SELECT part, source_name AS source, file, sheet, rows, blank, coalesce(used, 0) AS used
        FROM parts JOIN sources USING (source) LEFT JOIN used USING (part) ORDER BY part""",
    LEDGER: "FROM ledger ORDER BY part, row",
    FIELDS: """
        SELECT source_name AS source, "column", role, rows, missing FROM fields JOIN sources USING (source)
        ORDER BY fields.rowid""",
    NOTICES: """
        SELECT notice, source_name AS source, sum(count) AS count, sum(total) AS total
        FROM notices LEFT JOIN sources USING (source) GROUP BY ALL
        UNION ALL FROM unread_notices ORDER BY ALL""",
    SUSPECTS: "FROM suspects ORDER BY ALL",
    SUSPECT_PLACES: """
        SELECT notice, source_name AS source, file, sheet, row, "column", rows
        FROM suspect_places JOIN sources USING (source)
        LEFT JOIN (SELECT part, file, sheet FROM parts) USING (part) ORDER BY ALL""",
    SUSPECT_NAMES: """
        SELECT * REPLACE (array_to_string(spellings, ' | ') AS spellings) FROM suspect_names ORDER BY ALL""",
    UNREAD: "FROM unread ORDER BY ALL",
    REJECTED: """
        SELECT DISTINCT visit, relation, folded AS name, cell
        FROM rejected JOIN rejected_facts USING (visit, finding) ORDER BY ALL""",
    SIGHTINGS: "FROM sightings ORDER BY ALL",
    QUARANTINE: """
        SELECT file, sheet, row, "column", rule, source_name AS source
        FROM faults JOIN parts USING (part) JOIN sources USING (source) ORDER BY ALL""",
    TEXT_TERMS: "FROM text_terms ORDER BY term",
    TEXT_COLUMNS: "FROM text_columns ORDER BY ALL",
    UNREAD_PHRASES: "SELECT words AS phrase, * FROM located('cell_words') ORDER BY ALL",
    SHAPED_NAMES: "SELECT words AS name, * FROM located('cell_shapes') ORDER BY ALL",
    AMBIGUOUS_SYNONYMS: "FROM ambiguous_synonyms ORDER BY ALL",
    as_read(REJECTED_FACTS): "FROM verdicts SEMI JOIN patients USING (code) ORDER BY ALL",
}


def save_observations(db: Database, staging: Path) -> int:
    """Save and count them. They are saved before the rest, since the account of the rows reads them back."""
    observations = db.save(OBSERVATIONS, staging, _OBSERVATIONS)
    db.open(staging, OBSERVATIONS)
    return observations


def save_tables(db: Database, staging: Path) -> dict[Table, int]:
    return {table: db.save(table, staging, query) for table, query in _TABLES.items()}


def save_aids(db: Database, reader: CellReader, staging: Path) -> None:
    """Leave what the records were read with. A name in a dictionary may be merged, or be a result's item."""
    aids = reader.interpreter.aids
    aids.save(staging)
    names = [name for (name,) in db.run("SELECT DISTINCT name FROM finding_terms").fetchall()]
    items = (name.rpartition(DESCRIBED)[0] for name in names)
    reader.dictionaries.save(staging, chain(names, items, (spelling for _, spelling in aids.merges)))
