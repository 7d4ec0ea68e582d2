"""What a draft gives, so that a wrong guess shows at once. Counts and column names only."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...schemas.errors import UserError, guarded
from ...schemas.language import gettext, pgettext, speaking
from ...schemas.messages import translated
from ...schemas.study.input import Input
from ...schemas.study.loading import load_study
from ...schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ...schemas.study.sources import EACH_VISIT, PLACEHOLDER, Source
from ...schemas.study.study import Study
from ...schemas.tables.records import LEDGER, NOTICES, OBSERVATIONS, PARTS, TERMS, UNREAD, Notice
from ..database import Database, connect
from ..read.grid import table_name
from ..read.header import fold
from ..read.passed_over import Reason
from ..read.sql.snapshot import keeping_snapshots
from ..records import write_records
from ..records.sources import named_files
from .study import language_of, lines_to_fill, private_folder
from .tables import sample_tables

LISTED_NAMES = 12
_FACTS = "SELECT relation, count(*) FROM observations JOIN terms USING (term) WHERE is_first GROUP BY ALL"
_LOST_ROWS = """
    SELECT source, outcome, count(*) FROM ledger JOIN parts USING (part)
    WHERE outcome NOT IN ('duplicate', 'partly_used') GROUP BY ALL ORDER BY ALL"""
_JOINED_PATIENTS = f"""
    SELECT coalesce(sum(count), 0) FROM notices
    WHERE notice IN ('{Notice.SITE_PATIENT}', '{Notice.UNPROVEN_PATIENT}')"""
_UNREAD_TABLES = f"""
    SELECT file, sheet FROM unread
    WHERE reason NOT IN ('{Reason.NOT_A_TABLE}', '{Reason.EMPTY}') ORDER BY ALL"""


def describe_draft(study_file: Path, records: Input | None = None) -> str:
    """The patients, visits and facts that the study gives and what it leaves unused, or why it gives none."""
    draft = study_file.read_text(encoding="utf-8")
    with speaking(language_of(draft)):
        if lines := _open_lines(draft):
            return gettext("The draft cannot be built yet: fill in line {lines}.", lines=lines)
        try:
            return guarded(
                lambda: "\n".join(_description(load_study(study_file, records), study_file.parent))
            )
        except UserError as error:
            return gettext("The draft cannot be built yet: {cause}", cause=translated(error))


def next_step(study_file: Path) -> str:
    """What to do with a draft that has just been written."""
    draft = study_file.read_text(encoding="utf-8")
    names = {"file": study_file, "command": f"cgtkg build --study {shlex.quote(str(study_file))}"}
    with speaking(language_of(draft)):
        if lines := _open_lines(draft):
            return gettext("Wrote {file}. Fill in line {lines}, then run: {command}", lines=lines, **names)
        return gettext("Wrote {file}. Read it through, then run: {command}", **names)


def _open_lines(draft: str) -> str:
    return _comma().join(map(str, lines_to_fill(draft)))


def _comma() -> str:
    return pgettext("between the items of a list", ", ")


def _description(study: Study, near: Path) -> Iterator[str]:
    if study.benchmark:
        yield gettext("The export is a benchmark, whose facts are read as they stand.")
        return
    with private_folder(near) as scratch, keeping_snapshots(scratch):
        summary = write_records(study, scratch, scratch)
        with connect(study, scratch) as db:
            db.open(scratch, OBSERVATIONS, TERMS, PARTS, LEDGER, UNREAD, NOTICES)
            yield gettext("The draft gives:")
            yield _counted(summary["patients"], pgettext("after a count", "patients"))
            yield _counted(summary["visits"], pgettext("after a count", "visits"))
            for relation, count in _facts_per_relation(db, study).most_common():
                yield _counted(count, gettext("facts of {relation}", relation=relation))
            if joined := db.count(_JOINED_PATIENTS):
                yield _counted(
                    joined,
                    gettext(
                        "patient ids in several files, each taken as one patient; if sites number their own, "
                        "set 'sites'"
                    ),
                )
            if lost := db.run(_LOST_ROWS).fetchall():
                yield gettext("Rows that give nothing:")
            for source, outcome, count in lost:
                words = pgettext("code", outcome).replace("_", " ")
                yield _counted(count, gettext("in {source}: {outcome}", source=source, outcome=words))
            if unused := list(_unused(db, study, scratch)):
                yield from (gettext("Not used:"), *(f"  {line}" for line in unused))


def _counted(count: object, what: str) -> str:
    return f"  {count:>11,}  {what}"


def _facts_per_relation(db: Database, study: Study) -> Counter[str]:
    """A relation that only a cell names is not shown by name."""
    relations = Relations(study.relations)
    known = {*BUILT_IN_RELATIONS, *study.relations, *(r for s in study.sources.values() for r in s.facts)}
    facts: Counter[str] = Counter()
    for relation, count in db.run(_FACTS + " ORDER BY ALL").fetchall():
        facts[relation if relations.base(relation) in known else gettext("other relations")] += count
    return facts


def _unused(db: Database, study: Study, scratch: Path) -> Iterator[str]:
    read: dict[tuple[str, str | None], set[str]] = {}
    for source, file, sheet in db.run("SELECT source, file, sheet FROM parts").fetchall():
        read.setdefault((file, sheet), set()).update(_named_columns(study.sources[source]))
    names = {file for file, _ in read}
    files = [file for file in dict.fromkeys(named_files(study)) if file.name in names]
    for table in sample_tables(files, scratch, rows=0):
        if part := next((part for part in table.parts if part in read), None):
            columns = [column.name for column in table.columns if fold(column.name) not in read[part]]
            if columns and table.shows_header:
                name = translated(table_name(*part))
                yield gettext("in {table}: {columns}", table=name, columns=_some(columns, _comma()))
    if unread := [translated(table_name(*table)) for table in db.run(_UNREAD_TABLES).fetchall()]:
        semicolon = pgettext("between clauses", "; ")
        yield gettext("all of {tables}", tables=_some(unread, semicolon))


def _named_columns(source: Source) -> set[str]:
    keys = source.model_dump(exclude_defaults=True, exclude={"file", "sheet", "where", "unless"})
    names = [*_names_in(keys), *_names_in([*source.where, *source.unless])]
    return {fold(name.replace(EACH_VISIT, visit)) for name in names for visit in source.wide_visits or [""]}


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (*value.split("|"), *PLACEHOLDER.findall(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _names_in(item)


def _some(names: list[str], between: str) -> str:
    listed, more = between.join(names[:LISTED_NAMES]), len(names) - LISTED_NAMES
    return gettext("{names} and {more:,} more", names=listed, more=more) if more > 0 else listed
