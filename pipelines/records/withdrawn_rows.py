"""Taking the rows of withdrawn patients out of the sources, before anything reads their cells."""

from dataclasses import replace

from ...schemas.study.study import Study
from ...schemas.tables.records import Notice, RowOutcome
from ..database import Database
from .row_keys import role_value
from .sources import OpenSource
from .withdrawn import add_list

_TABLES = """
    CREATE TABLE named_patients (code VARCHAR);
    CREATE TABLE withdrawn_visits (visit_id VARCHAR);
    CREATE TABLE withdrawn_rows (part INTEGER, row BIGINT);
"""
# A listed code that nobody has takes the patients who have it but for leading zeros or letter case.
_MATCHES = """
    CREATE MACRO loosely(code) AS lower(unpadded(code));
    CREATE TABLE unmatched AS FROM withdrawn EXCEPT FROM named_patients;
    CREATE TABLE look_alikes AS
    FROM named_patients WHERE loosely(code) IN (SELECT loosely(code) FROM unmatched) EXCEPT FROM withdrawn;
"""
_NOTICES = f"""
    INSERT INTO notices
    WITH counts AS (
        SELECT (SELECT count(*) FROM withdrawn) AS listed, count(*) AS unmatched,
            count(*) FILTER (loosely(code) IN (SELECT loosely(code) FROM look_alikes)) AS respelled
        FROM unmatched
    )
    SELECT '{Notice.WITHDRAWN_PATIENT}', NULL, listed - unmatched + respelled, listed FROM counts
    UNION ALL SELECT '{Notice.UNMATCHED_WITHDRAWAL}', NULL, unmatched - respelled, listed FROM counts
    UNION ALL SELECT '{Notice.RESPELLED_WITHDRAWAL}', NULL, respelled, listed FROM counts
"""


def without_withdrawn(
    db: Database, study: Study, sources: list[OpenSource], *, exactly: bool
) -> list[OpenSource]:
    """The sources without those rows, which `withdrawn_rows` then lists.

    A week's rows are matched `exactly`: only the whole record tells a look-alike from another patient.
    """
    db.run(_TABLES)
    if not study.withdrawn:
        return sources
    add_list(db, study)
    for source in sources:
        patient, view = _ids(source)[0], source.columns.view
        db.run(f"INSERT INTO named_patients SELECT DISTINCT {patient} FROM {view} WHERE NOT malformed")
    db.run(_MATCHES)
    if exactly:
        db.run("DELETE FROM look_alikes")
    db.run(_NOTICES)
    db.run("INSERT INTO withdrawn FROM look_alikes")
    db.run("CREATE TABLE staying_patients AS FROM named_patients WHERE code NOT NULL EXCEPT FROM withdrawn")
    for source in (source for source in sources if "visit_id" in source.roles):
        (patient, visit), view = _ids(source), source.columns.view
        db.run(f"INSERT INTO withdrawn_visits SELECT {visit} FROM {view} WHERE {patient} IN (FROM withdrawn)")
    for source in sources:
        _note_rows(db, source)
    return [_without_rows(db, source) for source in sources]


def account_for_withdrawn(db: Database) -> None:
    db.run(f"INSERT INTO ledger SELECT DISTINCT part, row, '{RowOutcome.LEFT_OUT}' FROM withdrawn_rows")


def withdrawal_counts(db: Database) -> dict[str, int]:
    """For the stage's summary. A study without a list has none."""
    names = {Notice.WITHDRAWN_PATIENT: "withdrawn", Notice.UNMATCHED_WITHDRAWAL: "withdrawn_codes_not_found"}
    counts = dict(db.run("SELECT notice, count FROM notices").fetchall())
    return {name: counts[notice] for notice, name in names.items() if notice in counts}


def _ids(source: OpenSource) -> tuple[str, str]:
    """SQL for a row's patient id and visit id."""
    patient, visit = (f"{role_value(source, role)}::VARCHAR" for role in ("patient_id", "visit_id"))
    return f"at_site({source.site}, {patient})", f"at_site({source.site}, {visit})"


def _note_rows(db: Database, source: OpenSource) -> None:
    """A row is theirs by its patient id or, without one, by its visit id. A malformed one may be shifted."""
    (patient, visit), view = _ids(source), source.columns.view
    db.run(f"""
        INSERT INTO withdrawn_rows
        SELECT {source.first_part} + part, row FROM {view}
        WHERE if({patient} IS NULL, {visit} IN (FROM withdrawn_visits), {patient} IN (FROM withdrawn))
    """)
    if source.spec.patient_id and any(part.malformed for part in source.columns.parts):
        db.run(f"""
            INSERT INTO withdrawn_rows
            SELECT {source.first_part} + part, row
            FROM (
                SELECT part, row, at_site({source.site}, as_id(as_key(trimmed(cell)))) AS code
                FROM {view}_malformed
            )
            GROUP BY part, row
            HAVING bool_or(code IN (FROM withdrawn)) AND NOT bool_or(code IN (FROM staying_patients))
        """)


def _without_rows(db: Database, source: OpenSource) -> OpenSource:
    whole = source.columns.view
    view = f"{whole}_without_withdrawn"
    theirs = f"(SELECT part - {source.first_part} AS part, row FROM withdrawn_rows)"
    for suffix in ("", "_malformed"):
        others = f"FROM {whole}{suffix} ANTI JOIN {theirs} USING (part, row)"
        db.run(f"CREATE OR REPLACE VIEW {view}{suffix} AS {others}")
    return replace(source, columns=replace(source.columns, view=view))
