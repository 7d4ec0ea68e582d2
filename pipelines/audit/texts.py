"""The audit of the text: how much of each column was read, and the terms that a steward may decide on."""

from pathlib import Path

from ...schemas.language import gettext_noop
from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.tables.decisions import Phrase
from ...schemas.tables.terms import TEXT_TABLES
from ..database import Database
from ..review.answers import ROUND, TERM_CHOICES
from ..review.decisions import Decisions
from ..spreadsheets import MOST_ROWS, Heading, Sheet
from .check import Check
from .summary import TextAccount, TextColumn, rows_as

FEWEST_TO_JUDGE = 50
"""The fewest phrases of a column, or facts of a relation, whose share says something."""

TEXT_CHECKS = (
    Check(
        "text_is_read",
        "completeness",
        gettext_noop("Most of what a column of text says is read."),
        gettext_noop(
            "Unread phrases are not in the graph. On the worklist's terms sheet, accept or merge those that "
            "are findings and reject the others. A list of your own goes under 'terms'. To keep every "
            "clause, give the relation 'as_written: true'."
        ),
        f"""SELECT unread, unread + findings, source || ': ' || label FROM column_texts
        WHERE unread + findings >= {FEWEST_TO_JUDGE}""",
        threshold=0.5,
        fault=gettext_noop("Text that was not read"),
        unit="phrase",
        listed_in="terms",
    ),
    Check(
        "entities_recur",
        "plausibility",
        gettext_noop("Most facts of a relation name an entity that occurs more than once."),
        gettext_noop(
            "A model learns nothing from an entity that occurs once. If the cells hold sentences, read the "
            "column as 'text'. Group codes with 'crosswalks', and merge names on the worklist's spellings "
            "sheet."
        ),
        f"""SELECT sum(facts) FILTER (facts = 1), sum(facts), label
        FROM entity_counts JOIN (
            SELECT entity_type, arg_max(label, (facts, label)) AS label
            FROM entity_counts JOIN labels USING (relation) GROUP BY entity_type
        ) USING (entity_type)
        GROUP BY entity_type, label HAVING sum(facts) >= {FEWEST_TO_JUDGE}""",
        threshold=0.5,
        fault=gettext_noop("Entities that occur only once"),
        unit="fact",
        listed_in="spellings",
    ),
    Check(
        "synonyms_are_unambiguous",
        "conformance",
        gettext_noop("No spelling in the records is a synonym of several terms in the study's lists."),
        gettext_noop(
            "Each was kept as an entity of its own. Say which term it means under merge_into on the "
            "worklist's terms sheet, or accept it as it is. The ambiguous sheet has its rows in the lists."
        ),
        "SELECT count(*) FILTER (is_open), count(*) FROM ambiguous",
        fault=gettext_noop("Synonyms that could mean several terms"),
        unit="ambiguous synonym",
        listed_in="terms",
    ),
)

_COLUMNS = """
    SELECT source, label AS "column", * EXCLUDE (source, "column", label) FROM column_texts
    ORDER BY unread DESC, source, column_texts."column"
"""
_ORIGINS = """
    SELECT origin, count(DISTINCT (entity_type, name)) FROM text_terms JOIN terms USING (term)
    GROUP BY origin ORDER BY origin
"""
_CANDIDATES = f"""
    SELECT phrase, status, patients, NULL, NULL, could_mean, rows::BIGINT, relation, source, file, sheet, row,
        "column", read_as, $round
    FROM term_candidates ORDER BY patients DESC, rows DESC, phrase, read_as LIMIT {MOST_ROWS}
"""
_AMBIGUOUS = f"""
    SELECT spelling, name, patients, relation, file, sheet, row FROM ambiguous_synonyms
    ORDER BY patients DESC, spelling, name, file, sheet, row LIMIT {MOST_ROWS}
"""
_PLACE = (Heading("file", 22), Heading("sheet", 12), Heading("row", 10))


def make_text_tables(db: Database, study: Study, output: Path, decisions: Decisions) -> None:
    db.open(output, *TEXT_TABLES)
    named = db.run("SELECT relation FROM text_columns UNION SELECT relation FROM labels").fetchall()
    wording = Relations(study.relations).wording
    prescriptions = [name for (name,) in named if wording(name) == "prescription"]
    db.run("SET VARIABLE prescriptions = $names::TEXT[]", names=prescriptions)
    decided = [one.about.phrase for one, *_ in decisions.in_force if isinstance(one.about, Phrase)]
    db.run("CREATE TABLE decided_phrases AS SELECT unnest($phrases::TEXT[])", phrases=decided)
    db.run_script(Path(__file__).with_name("texts.sql"))


def text_account(db: Database) -> TextAccount:
    return TextAccount(columns=rows_as(TextColumn, db, _COLUMNS), origins=dict(db.run(_ORIGINS).fetchall()))


def terms_sheet(db: Database, round_: int) -> Sheet:
    headings = [
        *(
            Heading("phrase", 36, wraps=True),
            Heading("status", 11, holds_codes=True),
            Heading("patients", 11),
        ),
        *(Heading("decision", 11, choices=list(TERM_CHOICES)), Heading("merge_into", 24, choices=())),
        *(Heading("could_mean", 20), Heading("rows", 9), Heading("relation", 14), Heading("source", 14)),
        *(*_PLACE, Heading("column", 14), Heading("read_as", 11, holds_codes=True), Heading(ROUND, 8)),
    ]
    return Sheet("terms", headings, db.run(_CANDIDATES, round=round_).fetchall())


def ambiguous_sheet(db: Database) -> Sheet:
    headings = [Heading("synonym", 26), Heading("term", 26), Heading("patients", 11), Heading("relation", 14)]
    return Sheet("ambiguous", [*headings, *_PLACE], db.run(_AMBIGUOUS).fetchall())
