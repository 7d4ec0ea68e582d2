"""Rows that restate or cancel others: what `corrections.sql` needs to know of each."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ..database import Database
from ..fields import read_dates
from .columns import constant
from .file_order import in_order
from .row_keys import MISSING_IN_KEYS
from .scripts import insert, insert_columns, run_script
from .sources import OpenSource

_VERSION_NUMBER = re.compile(r"v?(\d{1,20}(\.0)?)", re.IGNORECASE)
_PARSED = {
    "patient_id": "code",
    "visit_id": "visit_id",
    "visit_date": "start",
    "visit_number": "number",
    "time": "time",
}
"""The columns of `row_keys` that hold these study keys as values, however each file writes them."""


def add_versions(db: Database, study: Study, sources: Sequence[OpenSource]) -> None:
    """Fill `part_ranks` and `row_versions`."""
    for source in sources:
        if source.wide_visit <= 1:
            _rank_parts(db, study, source)
        if source.spec.corrections.sets_rows_aside:
            _add_versions(db, study, source)


def apply_corrections(db: Database, study: Study) -> None:
    """Take the superseded and cancelled rows out of `entries`, before any of them makes a visit."""
    if any(source.corrections.sets_rows_aside for source in study.sources.values()):
        run_script(db, "corrections")


def count_restatements(db: Database, sources: Sequence[OpenSource]) -> None:
    """Count the visits that two files state differently, where the study does not say which is right."""
    for source in sources:
        spec, rule = source.spec, source.spec.corrections
        if len(source.columns.parts) > 1 and not rule.keeps_all and not (rule.latest and rule.key):
            has_row_per_relation = any(field.facts.relation for field in source.fields)
            traits = (
                not rule.latest,
                has_row_per_relation or bool(spec.optional_columns),
                bool(spec.visit_date and (spec.visit_end or not spec.facts)),
            )
            insert(db, "compared_sources", [(source.number, *traits)])
    if db.count("SELECT count(*) FROM compared_sources"):
        run_script(db, "restatements")


def _rank_parts(db: Database, study: Study, source: OpenSource) -> None:
    """Number the source's files from the earliest, and a workbook's sheets from the left."""
    rule, parts = source.spec.corrections, source.columns.parts
    names, doubtful = in_order([part.file for part in parts], study.input, source.spec.file)
    if doubtful and rule.sets_rows_aside and not rule.column:
        raise UserError(
            f"The corrections of '{source.name}' need its files in order, and the names {doubtful[0]} and "
            f"{doubtful[1]} do not say which is the later. Number the files, date them with the year first, "
            "or list them from the earliest to the latest under the source's 'file'."
        )
    places = {name: place for place, name in enumerate(names)}
    ordered = sorted(range(len(parts)), key=lambda number: places[parts[number].file])
    insert(db, "part_ranks", ((source.first_part + part, rank) for rank, part in enumerate(ordered)))


def _add_versions(db: Database, study: Study, source: OpenSource) -> None:
    rule = source.spec.corrections
    stamp = source.columns.sql(rule.column, (*source.missing, *MISSING_IN_KEYS), "as_date")
    stamps = _read_stamps(db, study, source, stamp)
    subject, details = _subject_and_details(db, study, source)
    version = "version" if rule.column else "part_rank"
    # Columns that a patient left empty are no version of a visit.
    is_stated = f"coalesce({', '.join(details)}) NOT NULL" if source.wide_visit and details else "true"
    db.run(f"""
        INSERT INTO row_versions
        SELECT {source.number}, entries.part, entries.row, row_key, code, [{", ".join(subject)}],
            [{", ".join(details)}], coalesce({version}, -1e30::DECIMAL(38, 6)), part_rank, {source.cancels},
            {rule.replaces}, {bool(rule.key)}, lines.kept
        FROM {source.rows} AS lines
        JOIN entries
            ON is_leading AND entries.part = {source.first_part} + lines.part AND entries.row = lines.row
        JOIN (FROM row_keys WHERE source = {source.number}) AS own USING (row_key)
        JOIN part_ranks ON part_ranks.part = entries.part
        LEFT JOIN {stamps} ON spelling = {stamp}
        WHERE (lines.kept OR {bool(rule.key)}) AND ({is_stated} OR {source.cancels})
    """)


def _subject_and_details(db: Database, study: Study, source: OpenSource) -> tuple[list[str], list[str]]:
    """SQL for what a row is about, which its other versions share, and for what it says of that."""
    spec, columns = source.spec, source.columns
    if spec.corrections.key:
        parsed = {source.roles[role].casefold(): _PARSED[role] for role in _PARSED if role in source.roles}
        return [
            f"own.{parsed[value.casefold()]}::VARCHAR"
            if value.casefold() in parsed
            else columns.sql(value, MISSING_IN_KEYS, "as_key")
            for value in spec.corrections.key
        ], []
    if not (spec.declares_visits or spec.visit_id or spec.time):
        return ["code"], []
    moment = "coalesce(own.time::VARCHAR, own.start::VARCHAR, own.number::VARCHAR)"
    relations = dict.fromkeys(field.facts.relation for field in source.fields if field.facts.relation)
    names = dict.fromkeys(field.facts.name for field in source.fields if field.facts.name)
    subject = [
        *("own.visit_id", moment),
        *(_relation(db, study, source, value) for value in relations),
        *(f"lower({columns.sql(value)})" for value in names),
    ]
    return subject, [f"lower(as_key({columns.sql(field.value, source.missing)}))" for field in source.fields]


def _relation(db: Database, study: Study, source: OpenSource, value: str) -> str:
    """SQL for a row's relation, which one file may call `diagnosis` and another `诊断`."""
    sql, relations = source.columns.sql(value), Relations(study.relations)
    typed = [
        name for (name,) in db.run(f"SELECT DISTINCT {sql} FROM {source.rows} WHERE kept").fetchall() if name
    ]
    named = constant(db, [relations.named(name) for name in typed])
    return f"({named}::VARCHAR[])[list_position({constant(db, typed)}::VARCHAR[], {sql})]"


def _read_stamps(db: Database, study: Study, source: OpenSource, stamp: str) -> str:
    """Make a table of the column that says which version is the latest, as numbers. Gives its name."""
    table, spec = f"stamps_{source.number}", source.spec
    db.run(f"CREATE TABLE {table} (spelling VARCHAR, version DECIMAL(38, 6))")
    if not spec.corrections.column:
        return table
    distinct = f"SELECT DISTINCT {stamp} AS spelling FROM {source.rows} WHERE spelling NOT NULL"
    spellings = db.connection.sql(distinct).to_arrow_table().column(0).combine_chunks()
    if pc.all(pc.match_substring_regex(spellings, f"(?i)^{_VERSION_NUMBER.pattern}$"), min_count=0).as_py():
        insert_columns(db, table, spelling=spellings, version=pc.utf8_ltrim(spellings, "vV"))
        return table
    place = source.where(spec.corrections.column)
    moments = read_dates(
        spellings, spec.date_order or study.date_order, place, spec.date_epoch or study.date_epoch
    )
    insert_columns(db, table, spelling=spellings, version=moments.cast(pa.int64()))
    db.run(rf"""
        UPDATE {table} SET version = version - version % 1000000
            - 60000000::BIGINT * coalesce(offset_of(spelling), 0)
            + ('0' || regexp_extract(spelling, ':\d\d(\.\d+)', 1))::DECIMAL(18, 9) * 1000000
    """)
    unread = f"""SELECT part, row FROM {source.rows} JOIN {table} ON spelling = {stamp}
        WHERE version IS NULL AND kept ORDER BY ALL LIMIT 1"""
    for part, row in db.run(unread).fetchall():
        raise UserError(
            f"{source.columns.parts[part]}, row {row:,}: the cell in "
            f"'{source.columns.headers(spec.corrections.column)}' is not a date or a time, so the latest "
            "version cannot be told. Mend it, or list what it holds under the source's 'missing_in'."
        )
    return table
