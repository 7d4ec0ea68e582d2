"""The records stage, step by step. `setup.sql` explains its words."""

from datetime import date
from itertools import chain, groupby
from pathlib import Path

from ...schemas.cues import DateOrder
from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext, lazy_ngettext
from ...schemas.store.manifest import Summary
from ...schemas.study.relations import BUILT_IN_RELATIONS
from ...schemas.study.study import Study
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
    Notice,
)
from ...schemas.tables.terms import (
    AMBIGUOUS_SYNONYMS,
    REJECTED_FACTS,
    SHAPED_NAMES,
    TEXT_COLUMNS,
    TEXT_TERMS,
    UNREAD_PHRASES,
    as_read,
)
from ..database import Database, connect
from ..garbage import seldom_collecting
from ..read.sql.snapshot import keeping_snapshots
from .cells import CellReader
from .corrections import add_versions, apply_corrections, count_restatements
from .date_orders import only_order, orders_by_part
from .entries import add_entries, add_malformed, describe_source
from .garbled import add_garbled_cells
from .history import note_inputs, save_cautions, save_rows
from .joining import Join
from .keys import save_keys
from .meanings import DESCRIBED
from .readings import read_spellings
from .rejections import add_verdicts
from .repeats import resolve_repeats
from .row_keys import gather_row_keys
from .scripts import run_script
from .sites import count_site_patients
from .sources import OpenSource, named_files, open_sources
from .texts import describe_texts, learn_and_read_again
from .unread import add_unread
from .withdrawn_rows import account_for_withdrawn, withdrawal_counts, without_withdrawn

# One sort serves twice: an empty OVER clause keeps the order of its input, and sees the row before.
_OBSERVATIONS = """
    SELECT *, (visit <> lag(visit) OVER () OR term <> lag(term) OVER ()) IS NOT FALSE AS is_first
    FROM (
        SELECT visit, term, is_late, part, row, cell
        FROM accepted_facts JOIN finding_terms USING (finding) ORDER BY ALL
    )
"""
_MENDS = {
    "unreadable date": lazy_gettext(
        "Write whole dates, as in 2020-01-05, or set 'date_epoch' if they are counts"
    ),
    "unreadable number": lazy_gettext("If the visits have names, list them in order under 'visit_order'"),
    "missing patient": lazy_gettext(
        "If an id stands only on its first row, list its column under 'fill_down'"
    ),
    "unknown visit": lazy_gettext("If ids differ in their leading zeros, set 'ignore_leading_zeros: true'"),
}
_WITHOUT_VISIT = f"SELECT count FROM notices WHERE notice = '{Notice.PATIENT_WITHOUT_VISIT}'"
_TABLES = {
    RECORD_PATIENTS: "FROM patients ORDER BY patient",
    RECORD_VISITS: f"""
        SELECT *, CASE WHEN years >= 0 THEN least(years, {OLDEST_AGE}) END AS age
        FROM visits JOIN ages USING (visit) ORDER BY visit""",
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
    REJECTED: "SELECT DISTINCT visit, relation, name FROM rejected ORDER BY ALL",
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


@seldom_collecting()
def write_records(study: Study, output: Path, staging: Path, join: Join | None = None) -> Summary:
    """Read the study's input. With `join` that is for a forecast, and the history may come in beside it."""
    with connect(study, staging) as db, keeping_snapshots(db.scratch):
        _set_variables(db, study)
        run_script(db, "setup")
        run_script(db, "text_setup")
        reader = CellReader(db, study)
        is_joined = bool(join and join.folder)
        opened = open_sources(db, study, may_lack_sheets=is_joined) if study.input or not join else []
        sources = without_withdrawn(db, study, opened, exactly=bool(join))
        by_name = groupby(sources, lambda source: source.name)
        date_order = only_order([_enter(db, study, reader, list(table)) for _, table in by_name])
        if join:
            join.add_rows(db, study, reader, len(sources), staging)
        if not join or join.are_ours:
            _add_rejected_facts(db, study, reader)
        add_malformed(db, sources)
        if sources:
            add_unread(db, study, [*(one.columns for one in sources), *reader.dictionaries.opened.values()])

        run_script(db, "zones")
        run_script(db, "row_keys")
        add_versions(db, study, sources)
        if join:
            join.add_versions(db, study, sources)
        else:
            save_rows(db, sources, staging)
        apply_corrections(db, study)
        run_script(db, "encounters")
        _refuse_cut_without_dates(db, study)
        run_script(db, "visits")
        if not study.frozen_terms:
            learn_and_read_again(db, reader.findings, reader.missing)
        resolve_repeats(db, reader.findings)
        reader.findings.finish()
        run_script(db, "facts")
        observations = db.save(OBSERVATIONS, staging, _OBSERVATIONS)
        db.open(staging, OBSERVATIONS)
        run_script(db, "account")
        account_for_withdrawn(db)
        run_script(db, "notices")
        count_restatements(db, sources)
        run_script(db, "locating")
        count_site_patients(db, study)
        add_garbled_cells(db, study)
        run_script(db, "misreads")
        if not observations and not (join and join.leaves_someone_out(db)):
            raise UserError(_why_nothing_is_left(db, study))

        describe_texts(db, reader.findings)
        run_script(db, "texts")
        _save_aids(db, reader, staging)
        save_cautions(db, staging)
        rows = {table: db.save(table, staging, query) for table, query in _TABLES.items()}
        if not join:
            save_keys(db, named_files(study), staging)
        return {
            "rows": db.count("SELECT sum(rows) FROM parts"),
            "quarantined": db.count("SELECT count(*) FROM ledger WHERE outcome = 'quarantined'"),
            "patients": rows[RECORD_PATIENTS],
            "patients_without_visit": db.count(_WITHOUT_VISIT),
            "visits": rows[RECORD_VISITS],
            "observations": observations,
            **withdrawal_counts(db),
            "date_order": date_order,
        }


def _set_variables(db: Database, study: Study) -> None:
    db.run("SET VARIABLE as_of = $day::DATE", day=study.as_of)
    db.run("SET VARIABLE ignore_leading_zeros = $flag", flag=study.ignore_leading_zeros)
    db.run("SET VARIABLE has_sites = $flag", flag=bool(study.own_id_sites))
    db.run("SET VARIABLE several_days = $word::VARCHAR", word=study.several_days)
    db.run("SET VARIABLE code_systems = $pairs::VARCHAR[][]", pairs=[*map(list, study.code_systems.items())])
    db.run("SET VARIABLE this_year = $year", year=date.today().year)
    db.run("SET VARIABLE built_in = $names", names=list(BUILT_IN_RELATIONS))


def _enter(db: Database, study: Study, reader: CellReader, table: list[OpenSource]) -> DateOrder | None:
    """Enter the rows of one source, or of each of its wide visits. Gives their order of day and month."""
    orders = orders_by_part(db, table, table[0].spec.date_order or study.date_order)
    for source in table:
        describe_source(db, source)
        row_keys = gather_row_keys(db, source, orders)
        tables = [reader.read(source, field) for field in source.fields]
        note_inputs(reader, source, tables)
        add_entries(db, source, row_keys, tables)
    return read_spellings(db, table, study)


def _add_rejected_facts(db: Database, study: Study, reader: CellReader) -> None:
    if not study.frozen_terms:
        add_verdicts(db, study, reader.interpreter)
    elif (study.frozen_terms / REJECTED_FACTS.path).exists():  # A copy for serving has none.
        db.open(study.frozen_terms, REJECTED_FACTS, prefix="frozen_")
        db.run("INSERT INTO verdicts BY NAME FROM frozen_rejected_facts")


def _save_aids(db: Database, reader: CellReader, staging: Path) -> None:
    """Leave what the records were read with. A name in a dictionary may be merged, or be a result's item."""
    aids = reader.interpreter.aids
    aids.save(staging)
    names = [name for (name,) in db.run("SELECT DISTINCT name FROM finding_terms").fetchall()]
    items = (name.rpartition(DESCRIBED)[0] for name in names)
    reader.dictionaries.save(staging, chain(names, items, (spelling for _, spelling in aids.merges)))


def _refuse_cut_without_dates(db: Database, study: Study) -> None:
    if study.as_of and db.count("SELECT count(*) FROM encounters WHERE start IS NULL"):
        raise UserError(
            "'as_of' needs dates, and these visits have only numbers. Remove it, or add 'visit_date'."
        )


def _why_nothing_is_left(db: Database, study: Study) -> str:
    if db.count("SELECT count(*) FROM respelled_patients"):
        return lazy_gettext(
            "No fact found its visit: the sources write patient ids with different leading zeros or letter "
            "case. For zeros, add 'ignore_leading_zeros: true' to the study; else export the ids alike."
        )
    commonest = """
        SELECT file, "column", replace(rule, '_', ' '), count(*) AS rows, min(row)
        FROM faults JOIN parts USING (part) GROUP BY ALL ORDER BY rows DESC, 1, 2, 3 LIMIT 1"""
    for file, column, rule, rows, first in db.run(commonest).fetchall():
        place = lazy_gettext("column '{name}' of {file}", name=column, file=file) if column else file
        which = lazy_ngettext("row {first:,}", "{number:,} rows, from row {first:,}", rows, first=first)
        mend = _MENDS.get(rule, lazy_gettext("Mend the export"))
        return lazy_gettext(
            "No fact could be read. The commonest fault is '{rule}', in {place}: {which}. "
            "{mend}, or check that the study names the right column.",
            rule=rule,
            place=place,
            which=which,
            mend=mend,
        )
    if not db.count("SELECT sum(rows - blank) FROM parts"):
        file = db.run("SELECT min(file) FROM parts").fetchall()[0][0]
        return lazy_gettext("{file} has a header and no records. Export it again.", file=file)
    if not study.frozen_terms and db.count(
        "SELECT count(*) FROM cell_phrases SEMI JOIN cell_uses USING (cell)"
    ):
        return lazy_gettext(
            "No known term was found in the records' text. List yours under 'terms', or add "
            "'as_written: true' to the study to take every clause as it stands."
        )
    outcomes = db.run(
        "SELECT replace(outcome, '_', ' '), count(*) FROM ledger GROUP BY ALL ORDER BY ALL"
    ).fetchall()
    account = ", ".join(f"{rows:,} {outcome}" for outcome, rows in outcomes)
    return f"The records hold no fact (rows: {account}). Check the study's columns, its filters and 'as_of'."
