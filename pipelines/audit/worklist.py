"""The steward's private workbook: where each fault lies, which the shareable report may not say."""

from pathlib import Path

from ...schemas.audit import CHANGES
from ...schemas.records import QUARANTINE, Outcome, Rule
from ..database import Database
from ..reports.naming import FEWEST_PATIENTS_TO_NAME
from .catalogue import RULE_CHECKS
from .workbook import Heading, Sheet, write_workbook

MOST_ROWS = 20_000
"""Per sheet. Nobody mends more by hand."""

_ABOUT = (
    "Private: this workbook holds patient codes, file names and rare spellings. Pass on the report instead.",
    "quarantine: each cell or row that was set aside. Mend it in the export, and build again. What the cell "
    f"holds is never copied here. The whole list is {QUARANTINE.path}.",
    "spellings: names that look like a commoner one, then names that fewer than "
    f"{FEWEST_PATIENTS_TO_NAME} patients have, the most frequent first. looks_like is only a guess. Where "
    "two names mean the same, write the one to keep under merge_into. Then name this file under 'synonyms' "
    "in the study, and build again.",
    "files: what became of the rows of each file and sheet.",
    f"changes: the patients who entered, left or changed since the previous build. "
    f"The whole list is {CHANGES.path}.",
    f"A sheet holds at most {MOST_ROWS:,} rows, and a cut list keeps some of every fault. "
    "Once you save this file, no build overwrites it.",
)


def write_worklist(db: Database, path: Path) -> None:
    sheets = [_quarantine(db), _spellings(db), _files(db), _changes(db)]
    write_workbook(path, [Sheet.of_text("read me", "Worklist", _ABOUT), *sheets])


def _quarantine(db: Database) -> Sheet:
    cells = db.run(f"""
        SELECT file, sheet, row, "column", rule FROM (
            FROM quarantine
            ORDER BY row_number() OVER (PARTITION BY source, "column", rule ORDER BY file, sheet, row),
                source, "column", rule
            LIMIT {MOST_ROWS}
        ) GROUP BY ALL ORDER BY ALL""").fetchall()
    return Sheet(
        "quarantine",
        [
            *(Heading("file", 26), Heading("sheet", 12), Heading("row", 10), Heading("column", 18)),
            *(Heading("rule", 20), Heading("remedy", 120)),
        ],
        [(*place, rule, RULE_CHECKS[Rule(rule)].remedy) for *place, rule in cells],
    )


def _spellings(db: Database) -> Sheet:
    rows = db.run(
        f"""SELECT relation, name, facts, looks_like, its_facts, differs_in, NULL FROM spellings
        WHERE looks_like IS NOT NULL OR patients < $fewest
        ORDER BY looks_like IS NULL, place LIMIT {MOST_ROWS}""",
        fewest=FEWEST_PATIENTS_TO_NAME,
    ).fetchall()
    headings = [
        *(Heading("relation", 18), Heading("spelling", 40), Heading("facts", 9), Heading("looks_like", 40)),
        *(Heading("its_facts", 11), Heading("differs_in", 13), Heading("merge_into", 40, choices=())),
    ]
    return Sheet("spellings", headings, rows)


def _files(db: Database) -> Sheet:
    counts = ["rows", *Outcome]
    rows = db.run(
        f"SELECT source, file, sheet, {', '.join(counts)} FROM part_accounts ORDER BY part LIMIT {MOST_ROWS}"
    ).fetchall()
    places = [Heading("source", 16), Heading("file", 36), Heading("sheet", 12)]
    return Sheet("files", [*places, *(Heading(name, max(11, len(name) + 4)) for name in counts)], rows)


def _changes(db: Database) -> Sheet:
    rows = db.run(f"""
        SELECT * FROM (
            FROM changes
            ORDER BY row_number() OVER (PARTITION BY cohort, change ORDER BY patient_id), cohort, change
            LIMIT {MOST_ROWS}
        ) ORDER BY cohort, change, patient_id""").fetchall()
    return Sheet("changes", [Heading("cohort", 10), Heading("patient_id", 24), Heading("change", 10)], rows)
