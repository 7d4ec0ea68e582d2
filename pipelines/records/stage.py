"""The records stage, step by step. `setup.sql` explains its words."""

from contextlib import nullcontext
from datetime import date
from itertools import groupby
from pathlib import Path

from ...schemas.cues import DateOrder
from ...schemas.errors import UserError
from ...schemas.store.manifest import Summary
from ...schemas.study.relations import BUILT_IN_RELATIONS
from ...schemas.study.study import Study
from ...schemas.tables.records import RECORD_PATIENTS, RECORD_VISITS, Notice
from ..database import Database, connect
from ..garbage import seldom_collecting
from ..read.sql.snapshot import keeping_snapshots
from ..threads import alongside
from .cells import CellReader
from .corrections import add_versions, apply_corrections, count_restatements
from .date_orders import only_order, orders_by_part
from .entries import add_entries, add_malformed, describe_source
from .garbled import add_garbled_cells
from .history import save_cautions, save_rows
from .joining import Join
from .keys import save_keys
from .nothing_left import why_nothing_is_left
from .readings import read_spellings
from .rejections import withhold_rejected
from .repeats import resolve_repeats
from .row_keys import gather_row_keys
from .saving import save_aids, save_observations, save_tables
from .scripts import run_script
from .sites import count_site_patients
from .sources import OpenSource, named_files, open_sources
from .texts import describe_texts, learn_and_read_again
from .unread import add_unread
from .withdrawn_rows import account_for_withdrawn, withdrawal_counts, without_withdrawn

_WITHOUT_VISIT = f"SELECT count FROM notices WHERE notice = '{Notice.PATIENT_WITHOUT_VISIT}'"


@seldom_collecting()
def write_records(study: Study, output: Path, staging: Path, join: Join | None = None) -> Summary:
    """Read the study's input. With `join` that is for a forecast, and the history may come in beside it."""
    with connect(study, staging) as db, keeping_snapshots(db.scratch):
        _set_up(db, study, join)
        reader = CellReader(db, study)
        sources = _open(db, study, join)
        with reader.workers:
            reader.expect(sources)
            date_order = _enter_rows(db, study, reader, sources, join, staging)
        _settle_rows(db, study, sources, join)
        with (
            nullcontext() if join else alongside(study, db, lambda other: save_rows(other, sources, staging))
        ):
            apply_corrections(db, study)
            _make_visits(db, study)
            _make_facts(db, study, reader)
            if not join or join.are_ours:
                withhold_rejected(db, study, reader.interpreter, output)
            run_script(db, "accepted")
        observations = save_observations(db, staging)
        _account_for_rows(db)
        _count_notices(db, study, sources)
        if not observations and not (join and join.leaves_someone_out(db)):
            raise UserError(why_nothing_is_left(db, study))
        _account_for_text(db, reader)

        save_aids(db, reader, staging)
        save_cautions(db, staging)
        rows = save_tables(db, staging)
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


def _set_up(db: Database, study: Study, join: Join | None) -> None:
    db.run("SET VARIABLE as_of = $day::DATE", day=study.as_of)
    db.run("SET VARIABLE ignore_leading_zeros = $flag", flag=study.ignore_leading_zeros)
    db.run("SET VARIABLE own_id_sites = $names::VARCHAR[]", names=study.own_id_sites)
    db.run("SET VARIABLE shares_ids = $flag", flag=study.sites != study.own_id_sites)
    db.run("SET VARIABLE time_zone = $name::VARCHAR", name=study.time_zone)
    db.run("SET VARIABLE is_forecast = $flag", flag=bool(join))
    db.run("SET VARIABLE several_days = $word::VARCHAR", word=study.several_days)
    db.run("SET VARIABLE code_systems = $pairs::VARCHAR[][]", pairs=[*map(list, study.code_systems.items())])
    db.run("SET VARIABLE this_year = $year", year=date.today().year)
    db.run("SET VARIABLE built_in = $names", names=list(BUILT_IN_RELATIONS))
    run_script(db, "setup")
    run_script(db, "text_setup")


def _open(db: Database, study: Study, join: Join | None) -> list[OpenSource]:
    """The sources, without the rows of withdrawn patients. A forecast from the history alone has none."""
    is_joined = bool(join and join.folder)
    opened = open_sources(db, study, may_lack_sheets=is_joined) if study.input or not join else []
    return without_withdrawn(db, study, opened, exactly=bool(join))


def _enter_rows(
    db: Database,
    study: Study,
    reader: CellReader,
    sources: list[OpenSource],
    join: Join | None,
    staging: Path,
) -> DateOrder | None:
    """Read every row key and cell, and note what is not read. Gives the dates' order of day and month."""
    by_name = groupby(sources, lambda source: source.name)
    date_order = only_order([_enter_source(db, study, reader, list(table)) for _, table in by_name])
    if join:
        join.add_rows(db, study, reader, len(sources), staging)
    add_malformed(db, sources)
    if sources:
        add_unread(db, study, [*(one.columns for one in sources), *reader.dictionaries.opened.values()])
    return date_order


def _enter_source(
    db: Database, study: Study, reader: CellReader, table: list[OpenSource]
) -> DateOrder | None:
    """Enter the rows of one source, or of each of its wide visits. Gives their order of day and month."""
    orders = orders_by_part(db, table, table[0].spec.date_order or study.date_order)
    for source in table:
        describe_source(db, source)
        row_keys = gather_row_keys(db, source, orders)
        add_entries(db, source, row_keys, reader.read(source, source.fields))
    return read_spellings(db, table, study)


def _settle_rows(db: Database, study: Study, sources: list[OpenSource], join: Join | None) -> None:
    """Settle whose each row is and when, and which rows are versions of one record."""
    run_script(db, "zones")
    run_script(db, "row_keys")
    add_versions(db, study, sources)
    if join:
        join.add_versions(db, study, sources)


def _make_visits(db: Database, study: Study) -> None:
    run_script(db, "encounters")
    if study.as_of and db.count("SELECT count(*) FROM encounters WHERE start IS NULL"):
        raise UserError(
            "'as_of' needs dates, and these visits have only numbers. Remove it, or add 'visit_date'."
        )
    run_script(db, "visits")
    run_script(db, "demographics")


def _make_facts(db: Database, study: Study, reader: CellReader) -> None:
    """Finish the cells whose meaning depends on other visits, and give each visit its cells' findings."""
    if not study.frozen_terms:
        learn_and_read_again(db, reader.findings, reader.missing)
    resolve_repeats(db, reader.findings)
    reader.findings.finish()
    run_script(db, "facts")


def _account_for_rows(db: Database) -> None:
    run_script(db, "account")
    account_for_withdrawn(db)


def _count_notices(db: Database, study: Study, sources: list[OpenSource]) -> None:
    """Count and locate what a rule settled, and the signs of a misread export."""
    run_script(db, "notices")
    count_restatements(db, sources)
    run_script(db, "locating")
    count_site_patients(db, study)
    add_garbled_cells(db, study)
    run_script(db, "misreads")


def _account_for_text(db: Database, reader: CellReader) -> None:
    describe_texts(db, reader.findings)
    run_script(db, "texts")
