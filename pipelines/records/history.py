"""Keeping the records' rows as a history that later rows can join. `joining.py` reads it back."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.graph import ALLERGY
from ...schemas.tables.history import (
    CAUTIONS,
    DEATH,
    HISTORY_CELLS,
    HISTORY_ENTRIES,
    HISTORY_KEYS,
    HISTORY_TABLES,
    HISTORY_VERSIONS,
    INPUTS,
    MALFORMED,
    ROLES,
    UNREADABLE,
    as_read,
)
from ..database import Database
from ..fields import find_identifier
from .sources import WITHHELD, OpenSource

_PARSED = {"visit_date": "start", "visit_end": "finish", "visit_number": "number"}
"""The columns of `row_keys` that are not named as their study keys are."""


def _standard_spelling(role: str) -> str:
    value = f"row_keys.{_PARSED.get(role, role)}::VARCHAR"
    return f"coalesce({value}, CASE WHEN written.{role} NOT NULL THEN '{UNREADABLE}' END) AS {role}"


def _without_identifier(text: str) -> str:
    return f"if(list_contains(getvariable('identifiers'), {text}), '{WITHHELD}', {text})"


# A row that the filter leaves out still matters if other rows cite its visit, or if it supersedes one.
_KEYS = f"""
    CREATE TABLE history_keys AS
    SELECT row_number() OVER (ORDER BY code, position, row_keys.source)::INTEGER AS key, row_key,
        code AS patient_id, source_name, row_keys.kept, row_keys.rows,
        {", ".join(map(_standard_spelling, ROLES))}
    FROM row_keys JOIN written USING (row_key) JOIN sources ON sources.source = row_keys.source
    JOIN (SELECT row_key, min(position_of(part, row)) AS position FROM entries GROUP BY row_key)
        USING (row_key)
    WHERE code NOT NULL AND (
        row_keys.kept OR (row_keys.declares AND row_keys.visit_id NOT NULL)
        OR row_key IN (SELECT row_key FROM row_versions)
    )
"""
# As a union, since a CASE would hide the range of `cell`, by which DuckDB shortens what it sorts.
_ENTRIES = """
    SELECT key, part, row, cell, is_leading FROM entries JOIN history_keys USING (row_key) WHERE kept
    UNION ALL
    SELECT key, part, row, NULL::INTEGER, is_leading
    FROM history_keys JOIN entries USING (row_key) WHERE NOT kept AND is_leading
    ORDER BY ALL
"""
_BESIDE_IDENTIFIERS = f"""
    WITH withheld AS (SELECT cell FROM cells WHERE rule = 'identifier')
    SELECT unnest([{", ".join(INPUTS)}]) FROM cell_inputs SEMI JOIN withheld USING (cell)
    UNION
    SELECT unnest(subject || details) FROM row_versions
    SEMI JOIN (FROM entries SEMI JOIN withheld USING (cell)) USING (part, row)
"""
_CELLS = f"""
    SELECT cell, source_name, field, rule NOT NULL AS is_faulty,
        {_without_identifier("cell_inputs.relation")} AS relation,
        {_without_identifier("partner")} AS partner,
        CASE WHEN rule IS NULL THEN COLUMNS('^(value|name|range|low|high|grade)$') END
    FROM cell_inputs JOIN (SELECT cell, rule FROM cells) USING (cell)
    SEMI JOIN (SELECT DISTINCT cell FROM history_entries) USING (cell) ORDER BY cell
"""
_VERSIONS = f"""
    SELECT key, part, row, ($wide_visits::INTEGER[])[source + 1] AS wide_visit, version, part_rank, cancels,
        list_transform(subject, lambda one: {_without_identifier("one")}) AS subject,
        list_transform(details, lambda one: {_without_identifier("one")}) AS details
    FROM row_versions JOIN history_keys USING (row_key) ORDER BY key, part, row
"""
# An allergy or a death counts though its row finds no visit, no term names it, or its date cannot be read.
_CAUTIONS = f"""
    WITH heeded AS (FROM located_keys WHERE kept AND code NOT NULL)
    SELECT code AS patient_id, '{DEATH}' AS caution, NULL AS name
    FROM heeded SEMI JOIN (FROM written WHERE death NOT NULL) USING (row_key)
    UNION
    SELECT code, '{ALLERGY}', spelling
    FROM entries JOIN cell_findings USING (cell) JOIN findings USING (finding) JOIN heeded USING (row_key)
    ANTI JOIN rejected_facts USING (part, row, finding) WHERE relation = '{ALLERGY}'
    UNION
    SELECT code, '{ALLERGY}', words
    FROM entries JOIN cell_words USING (cell) JOIN cells USING (cell) JOIN heeded USING (row_key)
    WHERE relation = '{ALLERGY}'
    UNION
    SELECT code, '{MALFORMED}', NULL FROM heeded SEMI JOIN malformed_patients ON patient_id = code
    ORDER BY ALL
"""


def save_rows(db: Database, sources: Sequence[OpenSource], staging: Path) -> None:
    """Save the rows before any is corrected, so that later rows meet them as in one reading of them all."""
    suspects = (text for (text,) in db.run(_BESIDE_IDENTIFIERS).fetchall() if text)
    db.run("SET VARIABLE identifiers = $texts::VARCHAR[]", texts=list(filter(find_identifier, suspects)))
    db.run(_KEYS)
    db.save(as_read(HISTORY_KEYS), staging, "FROM history_keys ORDER BY key")
    db.save(as_read(HISTORY_ENTRIES), staging, _ENTRIES)
    db.open(staging, as_read(HISTORY_ENTRIES), prefix="history_")
    db.save(as_read(HISTORY_CELLS), staging, _CELLS)
    db.save(as_read(HISTORY_VERSIONS), staging, _VERSIONS, wide_visits=[one.wide_visit for one in sources])
    db.run("DROP VIEW history_entries; DROP TABLE history_keys; DROP TABLE cell_inputs")


def save_cautions(db: Database, staging: Path) -> None:
    db.save(as_read(CAUTIONS), staging, _CAUTIONS)


def write_history(study: Study, output: Path, staging: Path) -> Summary:
    """Put the history in service. Refused records replace the record tables, and so never get this far."""
    for table in HISTORY_TABLES:
        (staging / table.path).parent.mkdir(exist_ok=True)
        shutil.copyfile(output / as_read(table).path, staging / table.path)
    return {}
