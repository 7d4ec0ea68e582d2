"""The steward's private workbook: where each fault lies, which the shareable report may not say."""

from pathlib import Path
from typing import Any

from ...schemas.language import gettext, gettext_noop
from ...schemas.tables.audit import CHANGES
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome, Rule
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME
from ..review.answers import ROUND
from ..review.decisions import Decisions
from ..review.labels import labelled
from ..review.sealing import Seal
from ..spreadsheets import MOST_ROWS, Heading, Sheet, write_workbook
from .catalogue import IS_LONG_GAP
from .decided import decisions_sheet
from .keyed import with_keys
from .rules import RULE_CHECKS
from .texts import ambiguous_sheet, terms_sheet

_ABOUT = (
    gettext_noop(
        "Private: this workbook holds patient codes, file names and rare words from the notes, which may be "
        "people's names. Pass on the report instead."
    ),
    gettext_noop(
        "quarantine: each cell or row that was set aside. Mend it in the export, and build again. What the "
        "cell holds is never copied here. The whole list is {quarantine}."
    ),
    gettext_noop("outside: the rows whose time lies in no visit."),
    gettext_noop(
        "unused: the rows that are duplicates, each with a row that said it first; that gave no fact; or "
        "that were corrected or left out on purpose. The whole list is {ledger}."
    ),
    gettext_noop(
        "suspects: the patients and visits that the report counts as implausible, merged, kept apart, or "
        "kept out of the graph or the cohorts. A visit is given by its start, or without dates by its "
        "number."
    ),
    gettext_noop(
        "cells: the cells, columns and files that the report counts, such as codes that a dictionary lacks. "
        "Cells that hold the same are listed once, by their first row."
    ),
    gettext_noop(
        "names: the entities that name nothing, are garbled, or join codes which differ in letter case."
    ),
    gettext_noop(
        "spellings: names that look like a commoner one, then names that fewer than "
        "{fewest} patients have, the most frequent first. looks_like is only a guess. Where "
        "two names mean the same, write the one to keep under merge_into."
    ),
    gettext_noop(
        "terms: the words in the text that no list holds, those of the most patients first. An unread "
        "phrase is not in the graph; one that was learned, or kept by_shape, is. Under decision, choose "
        "accept to make it a term, or reject to keep it out. If it means another term, write that under "
        "merge_into. You may stop at any row, and add phrases of your own at the end."
    ),
    gettext_noop(
        "ambiguous: the synonyms that the study's lists give to several terms, with their rows in those "
        "lists."
    ),
    gettext_noop(
        "decisions: every verdict, merge and decision on a term that was handed back. Under change_to, write "
        "withdraw to take one back, or another verdict, decision or name to replace it."
    ),
    gettext_noop("files: what became of the rows of each file and sheet."),
    gettext_noop(
        "unread: the files, sheets and FHIR resource types in the input that the study does not read."
    ),
    gettext_noop(
        "changes: the patients who entered, left or changed since the previous build. "
        "The whole list is {changes}."
    ),
    gettext_noop(
        "A sheet holds at most {most:,} rows, and a cut list keeps some of every kind. Save this file in "
        "the audit folder, under any name, and build again. The build keeps what you filled in in the "
        "study's decision log, and clearing a cell later does not take it back."
    ),
)
_SUSPECTS = f"""
    SELECT notice, code, coalesce(replace(start::TEXT, ' 00:00:00', ''), format('{{:.15g}}', number)) AS visit
    FROM suspects
    UNION ALL
    SELECT 'long_gap', code, day::TEXT FROM gaps JOIN record_patients USING (patient) WHERE {IS_LONG_GAP}
    UNION ALL
    SELECT 'unsure_order', code, NULL FROM record_patients WHERE NOT order_is_sure
"""
_USED_OR_LISTED = (RowOutcome.USED, RowOutcome.PARTLY_USED, RowOutcome.QUARANTINED, RowOutcome.OUTSIDE)
_UNUSED = f"""
    WITH again AS MATERIALIZED (
        SELECT part, row, min(struct_pack(visit, term)) AS fact FROM observations
        SEMI JOIN (FROM unused WHERE outcome = '{RowOutcome.DUPLICATE}') USING (part, row)
        WHERE NOT is_first GROUP BY part, row
    ),
    firsts AS (
        SELECT again.part, again.row, file AS first_file, sheet AS first_sheet, first.row AS first_row
        FROM observations AS first JOIN again ON first.visit = fact.visit AND first.term = fact.term
        JOIN parts ON parts.part = first.part WHERE is_first
    )
    SELECT * EXCLUDE (part) FROM unused LEFT JOIN firsts USING (part, row) ORDER BY ALL
"""
_PLACE = (Heading("file", 26), Heading("sheet", 12), Heading("row", 10))


def write_worklist(db: Database, decisions: Decisions, seal: Seal, output: Path, path: Path) -> None:
    sheets = [
        *(make(db) for make in (_quarantine, _outside, _unused, _suspects, _cells, _names)),
        _spellings(db, decisions.next_round),
        terms_sheet(db, decisions.next_round),
        ambiguous_sheet(db),
        decisions_sheet(db, decisions, seal),
        *(make(db) for make in (_files, _unread, _changes)),
    ]
    sheets = [with_keys(db, output, with_keys(db, output, sheet), "repeats_") for sheet in sheets]
    paths = {"quarantine": QUARANTINE.path, "ledger": LEDGER.path, "changes": CHANGES.path}
    about = [gettext(text, fewest=FEWEST_PATIENTS_TO_NAME, most=MOST_ROWS, **paths) for text in _ABOUT]
    write_workbook(path, map(labelled, [Sheet.of_text("read me", gettext("Worklist"), about), *sheets]))


def _fitting(kind: str, rows: str) -> str:
    """All the rows if they fit, else the first ones of every kind, so that a rare fault still shows."""
    place = f"row_number() OVER (PARTITION BY {kind} ORDER BY listed)"
    return f"FROM ({rows}) AS listed ORDER BY {place}, {kind} LIMIT {MOST_ROWS}"


def _some_of_each(db: Database, kind: str, rows: str) -> list[Any]:
    return db.run(f"FROM ({_fitting(kind, rows)}) ORDER BY ALL").fetchall()


def _quarantine(db: Database) -> Sheet:
    cells = _some_of_each(
        db, '"column", rule', 'SELECT DISTINCT file, sheet, row, "column", rule FROM quarantine'
    )
    return Sheet(
        "quarantine",
        [*_PLACE, Heading("column", 18), Heading("rule", 20, holds_codes=True), Heading("remedy", 120)],
        [(*place, rule, gettext(RULE_CHECKS[Rule(rule)].remedy)) for *place, rule in cells],
    )


def _outside(db: Database) -> Sheet:
    rows = f"SELECT source, file, sheet, row FROM ({_first_rows(RowOutcome.OUTSIDE)})"
    return Sheet("outside", [Heading("source", 16), *_PLACE], _some_of_each(db, "source", rows))


def _unused(db: Database) -> Sheet:
    rows = _first_rows(*(outcome for outcome in RowOutcome if outcome not in _USED_OR_LISTED))
    db.run(f"CREATE TABLE unused AS {_fitting('outcome, source', rows)}")
    headings = [Heading("outcome", 12, holds_codes=True), Heading("source", 16), *_PLACE]
    headings += [Heading("repeats_file", 26), Heading("repeats_sheet", 15), Heading("repeats_row", 13)]
    return Sheet("unused", headings, db.run(_UNUSED).fetchall())


def _first_rows(*outcomes: RowOutcome) -> str:
    """Each file's first rows with each outcome. Millions may have it, and only those can be listed."""
    return f"""SELECT outcome, source, file, sheet, unnest(firsts) AS row, part FROM parts JOIN (
        SELECT part, outcome, min(row, {MOST_ROWS}) AS firsts FROM ledger
        WHERE outcome IN {list(map(str, outcomes))} GROUP BY part, outcome
    ) USING (part)"""


def _suspects(db: Database) -> Sheet:
    headings = [Heading("case", 22, holds_codes=True), Heading("patient_id", 24), Heading("visit", 20)]
    return Sheet("suspects", headings, _some_of_each(db, "notice", _SUSPECTS))


def _cells(db: Database) -> Sheet:
    headings = [
        Heading("case", 22, holds_codes=True),
        Heading("source", 16),
        *_PLACE,
        Heading("column", 18),
        Heading("rows", 10),
    ]
    return Sheet("cells", headings, _some_of_each(db, "notice", "FROM suspect_places"))


def _names(db: Database) -> Sheet:
    headings = [
        Heading("case", 22, holds_codes=True),
        Heading("entity_type", 18),
        Heading("name", 30),
        Heading("spellings", 40),
    ]
    return Sheet("names", headings, _some_of_each(db, "notice", "FROM suspect_names"))


def _unread(db: Database) -> Sheet:
    rows = "SELECT * REPLACE (if(may_be_mistake, 'yes', 'no') AS may_be_mistake) FROM unread"
    headings = [
        Heading("file", 36),
        Heading("sheet", 24),
        Heading("reason", 16, holds_codes=True),
        Heading("rows", 10),
        Heading("may_be_mistake", 18, holds_codes=True),
    ]
    return Sheet("unread", headings, _some_of_each(db, "reason, may_be_mistake", rows))


def _spellings(db: Database, round_: int) -> Sheet:
    rows = db.run(
        f"""SELECT relation, name, facts, looks_like, its_facts, differs_in, NULL, $round FROM spellings
        WHERE looks_like IS NOT NULL OR patients < $fewest
        ORDER BY looks_like IS NULL, place LIMIT {MOST_ROWS}""",
        fewest=FEWEST_PATIENTS_TO_NAME,
        round=round_,
    ).fetchall()
    headings = [
        *(Heading("relation", 18), Heading("spelling", 40), Heading("facts", 9), Heading("looks_like", 40)),
        *(
            Heading("its_facts", 11),
            Heading("differs_in", 13, holds_codes=True),
            Heading("merge_into", 40, choices=()),
        ),
        Heading(ROUND, 8),
    ]
    return Sheet("spellings", headings, rows)


def _files(db: Database) -> Sheet:
    counts = ["rows", *RowOutcome]
    rows = db.run(
        f"SELECT source, file, sheet, {', '.join(counts)} FROM part_accounts ORDER BY part LIMIT {MOST_ROWS}"
    ).fetchall()
    places = [Heading("source", 16), Heading("file", 36), Heading("sheet", 12)]
    return Sheet("files", [*places, *(Heading(name, max(11, len(name) + 4)) for name in counts)], rows)


def _changes(db: Database) -> Sheet:
    headings = [
        Heading("cohort", 10, holds_codes=True),
        Heading("patient_id", 24),
        Heading("change", 10, holds_codes=True),
    ]
    return Sheet("changes", headings, _some_of_each(db, "cohort, change", "FROM changes"))
