"""The record tables: what every study's sources become, and the account of how. All are patient-level."""

from enum import StrEnum

import pyarrow as pa

from .graph import AGE, SEX, VISIT_INDEX
from .table import Column, Table

OLDEST_AGE = 90


class RowOutcome(StrEnum):
    """What became of a source row. Each row has exactly one."""

    USED = "used"
    PARTLY_USED = "partly_used"
    """A cell was quarantined, and the rest gave something."""
    DUPLICATE = "duplicate"
    """An earlier row gave all that it says."""
    EMPTY = "empty"
    OUTSIDE = "outside_any_visit"
    QUARANTINED = "quarantined"
    LEFT_OUT = "left_out"
    """On purpose: by `where`, `unless` or `as_of`, or because a reviewer rejected its facts."""


class Rule(StrEnum):
    """Why a row or a cell is in quarantine."""

    MALFORMED_ROW = "malformed_row"
    MISSING_PATIENT = "missing_patient"
    MISSING_VISIT = "missing_visit"
    """Neither a date, a number nor an id says which visit the row belongs to."""
    UNKNOWN_VISIT = "unknown_visit"
    """It cites a visit that is not there, and its time does not point to exactly one."""
    UNREADABLE_DATE = "unreadable_date"
    UNREADABLE_NUMBER = "unreadable_number"
    UNREADABLE_VALUE = "unreadable_value"
    MISSING_RELATION = "missing_relation"
    MISSING_NAME = "missing_name"
    """A result without the name of what was measured."""
    NOTHING_TO_REPEAT = "nothing_to_repeat"
    """A prescription or diagnosis "as last time" with no earlier one."""
    IDENTIFIER = "identifier"


class Notice(StrEnum):
    """Something that was settled by a rule, and is counted. Each comment says what `count` of `total` is."""

    SAME_START = "same_start"
    """Recorded visits joined to one with the very same start, of all recorded visits."""
    NESTED_VISIT = "nested_visit"
    """Recorded visits that lie inside another or are part of it, of all recorded visits."""
    VISIT_WITHOUT_FACTS = "visit_without_facts"
    """Visits dropped for having no fact, of all visits."""
    END_BEFORE_START = "end_before_start"
    """Recorded visits, of all recorded visits."""
    OVERLONG_STAY = "overlong_stay"
    """Recorded visits whose end or whose rows lie over a year after their start, of all recorded visits."""
    VISIT_AFTER_DEATH = "visit_after_death"
    """Visits, of all visits in the graph."""
    VISIT_BEFORE_BIRTH = "visit_before_birth"
    AGE_CAPPED = "age_capped"
    """Visits at an age over 89, of all visits in the graph."""
    IMPLAUSIBLE_AGE = "implausible_age"
    """Visits at an age over 120, such as a mask of 300, of all visits in the graph."""
    CONFLICTING_SEX = "conflicting_sex"
    """Patients recorded as both, of all patients in the graph."""
    PATIENT_WITHOUT_VISIT = "patient_without_visit"
    """Patients whom a row names but who have no visit, of all patients named."""
    PLACED_BY_TIME = "placed_by_time"
    """Rows that cite a visit that is not there and were placed by their time, of the source's rows."""
    ATTACHED = "attached"
    """Rows attached to a near visit, or too late for the one they cite, of the source's rows."""
    NOT_IN_DICTIONARY = "not_in_dictionary"
    """Cells whose code was kept as it is, of the source's cells that were looked up."""
    NOT_IN_CROSSWALK = "not_in_crosswalk"
    """Likewise."""
    UNGRADED_RESULT = "ungraded_result"
    """Cells with a number but no reference range, of the source's cells with results."""
    REPEATED_PRESCRIPTION = "repeated_prescription"
    """Cells that say "as last time", of the source's prescriptions."""
    REJECTED_FACT = "rejected_fact"
    """Facts that a reviewer rejected, of all facts before that."""


def _number(name: str, description: str) -> Column:
    return Column(name, pa.int32(), description)


def _count(name: str, description: str) -> Column:
    return Column(name, pa.int64(), description)


def _text(name: str, description: str) -> Column:
    return Column(name, pa.string(), description)


PATIENT_KEY = _number("patient", "From 0, in the order of code")
VISIT_KEY = _number("visit", "From 0, in the order of patient and visit_index")
TERM_KEY = _number("term", "From 0, in the order of relation and name")
PART_KEY = _number("part", "The file, or sheet, as one source reads it")
CELL_KEY = _number("cell", "The source text")
CODE = _text("code", "The patient's study code")
START = Column("start", pa.timestamp("us"), "When the visit began; null without dates")
NUMBER = Column("number", pa.float64(), "The visit_number as recorded, if any")
SOURCE = _text("source", "The source's name in the study")
FILE = _text("file", "Its path within the input")
SHEET = _text("sheet", "Null outside a workbook")
ROW = _count("row", "As an editor or a spreadsheet numbers it")
COLUMN = _text("column", "The header, or headers; null for a whole row")

RECORD_PATIENTS = Table(
    "records/record_patients.parquet",
    (
        PATIENT_KEY,
        CODE,
        SEX,
        Column("order_is_sure", pa.bool_(), "False if a row's visit could not be established"),
    ),
)
"""The patients who have a visit."""
RECORD_VISITS = Table(
    "records/record_visits.parquet",
    (
        VISIT_KEY,
        PATIENT_KEY,
        VISIT_INDEX,
        START,
        NUMBER,
        AGE,
    ),
)
"""A visit whose facts were all withheld keeps its place here."""
TERMS = Table(
    "records/terms.parquet",
    (
        TERM_KEY,
        _text("relation", "The relation's name"),
        _text("entity_type", "The relation's object type"),
        _text("name", "The entity's commonest spelling"),
    ),
)
OBSERVATIONS = Table(
    "records/observations.parquet",
    (
        VISIT_KEY,
        TERM_KEY,
        Column("is_first", pa.bool_(), "True once for each visit and term: these rows are the graph's facts"),
        Column("is_late", pa.bool_(), "Reported after its visit. The first is late only if all are"),
        PART_KEY,
        ROW,
        CELL_KEY,
    ),
)
"""Each time that a source says a fact, in the order of visit and term."""
CELLS = Table(
    "records/cells.parquet", (CELL_KEY, SOURCE, COLUMN, _text("text", "What the cell or cells hold"))
)
"""The distinct texts that were read as facts. Withheld text is not among them."""

PARTS = Table(
    "records/parts.parquet",
    (
        PART_KEY,
        SOURCE,
        FILE,
        SHEET,
        _count("rows", "All rows below the header, as the reader counted them"),
        _count("blank", "Blank rows and repeated headers: their outcome is empty, and no ledger lists them"),
        _count("used", "Rows whose outcome is used, which no ledger lists either"),
    ),
)
LEDGER = Table("records/ledger.parquet", (PART_KEY, ROW, _text("outcome", "Any RowOutcome but used")))
"""A part's rows are its blank rows, its used rows and its rows here."""
FIELDS = Table(
    "records/fields.parquet",
    (
        SOURCE,
        COLUMN,
        _text("role", "The study key that names it: visit_date, sex, or a relation"),
        _count("rows", "Well-formed rows that passed the source's filter"),
        _count("missing", "Those of them in which it is empty or holds a word for missing"),
    ),
)
NOTICES = Table(
    "records/notices.parquet",
    (
        _text("notice", "A Notice. One that cannot apply to the study has no row"),
        _text("source", "Null where it concerns no single source"),
        _count("count", "How many were met"),
        _count("total", "Out of how many"),
    ),
)
SUSPECTS = Table(
    "records/suspects.parquet",
    (_text("notice", "A Notice"), CODE, START, NUMBER),
)
"""The visits and patients behind the notices that a steward may want to look up."""
REJECTED = Table(
    "records/rejected.parquet",
    (VISIT_KEY, _text("relation", "The relation's name"), _text("name", "Folded, as the verdict has it")),
)
"""The verdicts that withheld a fact."""
QUARANTINE = Table("audit/quarantine.parquet", (FILE, SHEET, ROW, COLUMN, _text("rule", "A Rule"), SOURCE))

RECORD_TABLES = (
    RECORD_PATIENTS,
    RECORD_VISITS,
    TERMS,
    OBSERVATIONS,
    CELLS,
    PARTS,
    LEDGER,
    FIELDS,
    NOTICES,
    SUSPECTS,
    REJECTED,
    QUARANTINE,
)
