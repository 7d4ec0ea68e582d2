"""Joining new rows to a folder's history. Its rows enter the records stage as one more source for each.

So the rules that make visits, resolve "as last time" and apply corrections see the whole record. The cells
are read again, since the terms of a trained model need not be those of the latest build.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.sources import Source
from ...schemas.study.study import Study
from ...schemas.tables.forecast import ASKED
from ...schemas.tables.history import HISTORY_TABLES, INPUTS, ROLES
from ..database import Database
from ..read.table import SourceFile
from .cells import CellReader
from .columns import Columns, constant
from .entries import describe_source
from .scripts import run_script
from .sources import DATE_ROLES, WITHHELD, Field, OpenSource, fields_of

_KEYS = f"""
    INSERT INTO written BY NAME
    SELECT row_key, $source AS source, kept, rows, -1 AS first_part, '' AS date_order, patient_id,
        {", ".join(ROLES)}
    FROM joined_keys WHERE source_name = $name
"""
_READINGS = """
    INSERT INTO readings
    SELECT DISTINCT source, role, date_order, spelling,
        try_cast(CASE WHEN list_contains($dates, role) THEN spelling END AS TIMESTAMP),
        try_cast(CASE WHEN NOT list_contains($dates, role) THEN spelling END AS DECIMAL(38, 6)),
        CASE WHEN spelling IN ('F', 'M') THEN spelling END
    FROM key_spellings WHERE source >= $first
"""
_ENTRIES = """
    INSERT INTO entries
    SELECT part, row, row_key, new_cell, is_leading
    FROM joined_entries LEFT JOIN cells_read_again USING (cell)
    WHERE is_leading OR new_cell NOT NULL
"""
# Every file of the history comes before the new ones.
_VERSIONS = """
    INSERT INTO row_versions BY NAME
    WITH own AS (FROM history_versions JOIN joined_keys USING (key) WHERE source_name = $name)
    SELECT $source AS source, -1 - part AS part, row, row_key, patient_id AS code, subject, details,
        if($by_file, part_rank - (1 << 30), version) AS version, part_rank - (1 << 30) AS part_rank,
        cancels, $replaces AS replaces, $has_key AS has_key, kept
    FROM own WHERE wide_visit = $wide_visit
"""
# An overlap or a whole record agrees with the history on most visits that both have, and a week that goes on
# counting has a known patient who does not start at 1.
_NUMBERS_START_AGAIN = """
    WITH stated AS (
        SELECT code, number, part < 0 AS is_history,
            list_distinct(list(finding::VARCHAR) || list('id ' || visit_id)) AS contents
        FROM entries JOIN row_keys USING (row_key) LEFT JOIN cell_findings USING (cell)
        WHERE NOT getvariable('is_dated') AND declares AND kept AND number NOT NULL
            AND code IN (SELECT patient_id FROM joined_keys)
        GROUP BY ALL
    ),
    new AS (FROM stated WHERE NOT is_history)
    SELECT count(*) FROM new JOIN (FROM stated WHERE is_history) AS old USING (code, number)
    WHERE (SELECT max(first) FROM (SELECT min(number) AS first FROM new GROUP BY code)) <= 1
    HAVING 2 * count_if(list_has_all(new.contents, old.contents) OR list_has_all(old.contents, new.contents))
        < count(*)
"""


@dataclass(frozen=True)
class Join:
    """What the records stage adds to the study's input, to read it for a forecast."""

    folder: Path | None
    """The output folder whose history is joined. None reads the records alone."""
    patients: Sequence[str] | None = None
    """The patients who are asked for. Unset: those in the input or, without one, all in the history."""
    are_ours: bool = True
    """Whether the codes are the study's own, so that its reviewers' verdicts hold."""
    adds_rows: bool = True
    """False if the input has all the rows itself. The history then only says who is known."""

    def add_rows(self, db: Database, study: Study, reader: CellReader, first: int, staging: Path) -> None:
        """Save who is asked for, and enter their history as sources that are numbered from `first`."""
        for table in HISTORY_TABLES:
            if self.folder:
                db.open(self.folder, table, prefix="history_")
            else:
                db.connection.from_arrow(table.schema.empty_table()).create(f"history_{table.name}")
        db.run("SET VARIABLE listed = $codes::VARCHAR[]", codes=self.patients)
        db.run("SET VARIABLE asks_everyone = $flag", flag=self.patients is None and not study.input)
        db.run("SET VARIABLE adds_rows = $flag", flag=self.adds_rows)
        run_script(db, "joining")
        db.save(ASKED, staging, "FROM asked ORDER BY code")
        for number, (name, spec) in enumerate(study.sources.items(), first):
            if db.count(_KEYS, source=number, name=name):
                source = _as_source(db, study, number, name, spec)
                describe_source(db, source)
                for field in {field.label: field for field in fields_of(spec)}.values():
                    _read_again(reader, source, field)
        db.run(_READINGS, dates=list(DATE_ROLES), first=first)
        db.run(_ENTRIES)

    def add_versions(self, db: Database, study: Study, sources: Sequence[OpenSource]) -> None:
        """Enter the history's rows as earlier versions of the new ones, unless their visits are others."""
        if db.run(_NUMBERS_START_AGAIN).fetchall():
            raise UserError(
                "These records seem to number each patient's visits from 1 again: the history has other "
                "facts under the same numbers. Go on from each patient's last number, or give dates. "
                "If the records are whole as they stand, add --alone."
            )
        opened = {(source.name, source.wide_visit): source.number for source in sources}
        for name, spec in study.sources.items():
            rule = spec.corrections
            for visit in range(len(spec.wide_visits) + 1) if rule.sets_rows_aside else ():
                db.run(
                    _VERSIONS,
                    name=name,
                    wide_visit=visit,
                    source=opened.setdefault((name, visit), -len(opened) - 1),
                    by_file=not rule.column,
                    replaces=rule.replaces,
                    has_key=bool(rule.key),
                )

    def leaves_someone_out(self, db: Database) -> bool:
        """Whether a patient is not served for a reason of their own, which may be why no fact is left."""
        return bool(db.count("SELECT count(not_served) + (SELECT count(*) FROM withdrawn_rows) FROM asked"))


def _as_source(db: Database, study: Study, number: int, name: str, spec: Source) -> OpenSource:
    """The source without a table of its own, and without the filters that its rows have passed."""
    unfiltered = spec.model_copy(update={"where": {}, "unless": {}})
    nothing = Columns(db, "", (), {}, ())
    return OpenSource(
        number, name, unfiltered, nothing, 0, (*study.missing, *spec.missing), (), is_history=True
    )


def _read_again(reader: CellReader, source: OpenSource, field: Field) -> None:
    """Read a field's distinct cells, as a table with a column for each of its inputs."""
    db, view = reader.db, f"history_field_{reader.table_count}"
    own = f"source_name = {constant(db, source.name)} AND field = {constant(db, field.label)}"
    if not db.count(f"SELECT count(*) FROM joined_cells WHERE {own}"):
        return
    db.run(f"""
        CREATE TABLE {view} AS
        SELECT 0 AS part, cell AS row, false AS malformed,
            * EXCLUDE (cell) REPLACE (if(is_faulty, '{WITHHELD}', value) AS value)
        FROM joined_cells WHERE {own}
    """)
    (counts,) = db.run(f"SELECT {', '.join(f'count({name})' for name in INPUTS)} FROM {view}").fetchall()
    given = {name: name for name, count in zip(INPUTS, counts, strict=True) if count or name == "value"}
    beside = {
        name: name for name, value in field.inputs.items() if value and name not in ("value", "partner")
    }
    partner = ["partner"] if field.inputs["partner"] else []
    facts = field.facts.model_copy(update=beside | {"code": partner, "text": partner})
    columns = Columns(db, view, (SourceFile("the history", None, given),), given, ())
    (table,) = reader.read(replace(source, columns=columns), [replace(field, value="value", facts=facts)])
    db.run(
        f"""INSERT INTO cells_read_again
        SELECT row, cell FROM {view} AS lines JOIN {table.name} ON {table.match}"""
    )
    db.run(f"DROP TABLE {table.name}; DROP TABLE {view}")
