"""The record tables: what every study's sources become, and the account of how. All are patient-level."""

from enum import StrEnum

import pyarrow as pa

from .graph import AGE, SEX, SEX_SO_FAR, VISIT_INDEX
from .table import Column, Table, count_column, number_column, text_column

OLDEST_AGE = 90


class RowOutcome(StrEnum):
    """What became of a source row. Each row has exactly one."""

    USED = "used"
    PARTLY_USED = "partly_used"
    """A cell was quarantined, and the rest gave something."""
    DUPLICATE = "duplicate"
    """An earlier row gave all that it says."""
    UNREAD = "unread"
    """Its text makes a visit, but gave no fact."""
    EMPTY = "empty"
    OUTSIDE = "outside_any_visit"
    QUARANTINED = "quarantined"
    LEFT_OUT = "left_out"
    """On purpose: by `where`, `unless` or `as_of`, or because a reviewer rejected its facts."""
    SUPERSEDED = "superseded"
    """A later version replaced it, as the source's `corrections` ask."""
    CANCELLED = "cancelled"
    """It cancels other rows, or was cancelled by one."""


class Rule(StrEnum):
    """Why a row or a cell is in quarantine."""

    MALFORMED_ROW = "malformed_row"
    MISSING_PATIENT = "missing_patient"
    MISSING_VISIT = "missing_visit"
    """Neither a date, a number nor an id says which visit the row belongs to."""
    UNKNOWN_VISIT = "unknown_visit"
    """It cites a visit that is not there, and its time does not point to exactly one."""
    UNREADABLE_DATE = "unreadable_date"
    STAND_IN_DATE = "stand_in_date"
    """A visit on a day that programs write for no date, such as 1970-01-01, with no visit near it."""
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
    SAME_DAY = "same_day"
    """Further clock times or numbers on a day without a visit id, of those and all recorded visits."""
    JOINED_DAY = "joined_day"
    """Further days under the id of a visit that has no end, of those and all recorded visits."""
    SPREAD_VISIT = "spread_visit"
    """Recorded visits without an end whose rows leave days out between them, of all recorded visits."""
    REUSED_VISIT_ID = "reused_visit_id"
    """Recorded visits kept apart from an earlier one with their id, of all recorded visits."""
    RESTATED_VISIT = "restated_visit"
    """Visits that a later file states differently, and of which both versions were kept, of all visits."""
    UNMATCHED_CANCELLATION = "unmatched_cancellation"
    """Cancelling rows that match no earlier row, of the source's cancelling rows."""
    OPEN_STAY = "open_stay"
    """Recorded visits whose end was ignored, as it would swallow other visits, of all recorded visits."""
    OUTLYING_DATE = "outlying_date"
    """Visits on a day far outside the others', of all visits in the graph."""
    VISIT_WITHOUT_FACTS = "visit_without_facts"
    """Visits dropped for having no fact, of all visits."""
    END_BEFORE_START = "end_before_start"
    """Recorded visits, of all recorded visits."""
    OVERLONG_STAY = "overlong_stay"
    """Recorded visits whose end or whose rows lie over a year after their start, of all recorded visits."""
    VISIT_AFTER_DEATH = "visit_after_death"
    """Visits, of all visits in the graph."""
    VISIT_BEFORE_BIRTH = "visit_before_birth"
    """Visits, of all visits in the graph."""
    AGE_CAPPED = "age_capped"
    """Visits at an age over 89, of all visits in the graph."""
    IMPLAUSIBLE_AGE = "implausible_age"
    """Visits at an age over 120, such as a mask of 300, of all visits in the graph."""
    CONFLICTING_SEX = "conflicting_sex"
    """Patients recorded as both, of all patients in the graph."""
    UNREADABLE_SEX = "unreadable_sex"
    """Patients with a sex that cannot be read, of the patients whose sex is filled in."""
    DOMINANT_PATIENT = "dominant_patient"
    """Patients who have most of the rows, of all patient ids."""
    STAND_IN_PATIENT = "stand_in_patient"
    """Patient ids such as 0 or `unknown`, which stand for no one patient, of all patient ids."""
    UNSHARED_PATIENT = "unshared_patient"
    """Patients whom a source and the main source of visits do not share, of the smaller one's patients."""
    RESPELLED_PATIENT = "respelled_patient"
    """Patient ids that another file writes with other leading zeros or case, of all patient ids."""
    SITE_PATIENT = "site_patient"
    """Patient ids that two files seem to give to different people, of all patient ids."""
    UNPROVEN_PATIENT = "unproven_patient"
    """Patient ids in several files, which nothing shows to be one person's or two, of all patient ids."""
    GARBLED_FILE = "garbled_file"
    """Files whose text reads as that of another encoding does, of all files that are read."""
    PATIENT_WITHOUT_VISIT = "patient_without_visit"
    """Patients whom a row names but who have no visit, of all patients named."""
    PATIENT_IN_QUARANTINE = "patient_in_quarantine"
    """Patients who have no visit and a row in quarantine, of all who have no visit."""
    PLACED_BY_TIME = "placed_by_time"
    """Rows that cite a visit that is not there and were placed by their time, of the source's rows."""
    ATTACHED = "attached"
    """Rows attached to a near visit, or too late for the one they cite, of the source's rows."""
    FILLED_DOWN = "filled_down"
    """Rows that took a cell from the row above, of the source's rows."""
    OWN_DATE_ORDER = "own_date_order"
    """Files read in the order of day and month that they prove, unlike others, of the source's files."""
    BORROWED_DATE_ORDER = "borrowed_date_order"
    """Files that prove no order of day and month and took the others', of the source's files."""
    SWAPPED_DATE = "swapped_date"
    """Columns of dates in which a spreadsheet swapped days and months, of all, each counted once a file."""
    OTHER_ZONE = "other_zone"
    """Distinct times that were moved into the visits' time zone, of the source's distinct times."""
    UTC_NIGHT = "utc_night"
    """Distinct starts of visits that are in UTC and at night, of the source's distinct starts."""
    NOT_IN_DICTIONARY = "not_in_dictionary"
    """Cells whose code was kept as it is, of the source's cells that were looked up."""
    NOT_IN_CROSSWALK = "not_in_crosswalk"
    """Cells whose code was not grouped, of the source's cells that were looked up."""
    UNGRADED_RESULT = "ungraded_result"
    """Cells with a number but no reference range, of the source's cells with results."""
    FAILED_TEST = "failed_test"
    """Cells with a word in place of a result, of the source's cells with results or such words."""
    REPEATED_PRESCRIPTION = "repeated_prescription"
    """Cells that say "as last time", of the source's prescriptions."""
    CITED_PRESCRIPTION = "cited_prescription"
    """Cells that cite a date or visit that has no prescription, of the source's prescriptions."""
    UNMATCHED_REMOVAL = "unmatched_removal"
    """Cells that remove a name which means no earlier medicine, or several, of the source's prescriptions."""
    NAME_OF_NOTHING = "name_of_nothing"
    """Entities whose name says that there is no value, or is garbled, of all entities."""
    ABSENT_MEDICINE = "absent_medicine"
    """Entities named after a FHIR Medication that the export lacks, of all entities."""
    CASE_MERGED = "case_merged"
    """Entities that join codes which differ in letter case, of all entities."""
    BARREN_COLUMN = "barren_column"
    """Columns of facts that gave none, of all columns of facts."""
    UNREAD_FILE = "unread_file"
    """Tables that no source or lookup reads, of all table files. `source` may name a standard's table."""
    UNREAD_SHEET = "unread_sheet"
    """Sheets that no source or lookup reads, of all sheets."""
    UNREAD_RESOURCES = "unread_resources"
    """FHIR resources of the type in `source`, which is not read, of all that are not."""
    WITHDRAWN_PATIENT = "withdrawn_patient"
    """Codes under `withdrawn` whose rows were left out, of all its codes."""
    UNMATCHED_WITHDRAWAL = "unmatched_withdrawal"
    """Codes under `withdrawn` that no row has, of all its codes."""
    RESPELLED_WITHDRAWAL = "respelled_withdrawal"
    """Codes under `withdrawn` that match only with other leading zeros or letter case, of all its codes."""
    REJECTED_FACT = "rejected_fact"
    """Facts that a reviewer rejected, of all facts before that."""


PATIENT_KEY = number_column("patient", "From 0, in the order of code")
VISIT_KEY = number_column("visit", "From 0, in the order of patient and visit_index")
TERM_KEY = number_column("term", "From 0, in the order of relation and name")
PART_KEY = number_column("part", "The file, or sheet, as one source reads it")
CELL_KEY = number_column("cell", "The source text")
CODE = text_column("code", "The patient's study code")
START = Column("start", pa.timestamp("us"), "When the visit began; null without dates")
NUMBER = Column("number", pa.float64(), "The visit_number as recorded, if any")
SOURCE = text_column("source", "The source's name in the study")
FILE = text_column("file", "Its path within the input")
SHEET = text_column("sheet", "Null outside a workbook")
ROW = count_column("row", "As an editor or a spreadsheet numbers it")
COLUMN = text_column("column", "The header, or headers; null for a whole row")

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
        SEX_SO_FAR,
    ),
)
"""A visit whose facts were all withheld keeps its place here."""
TERMS = Table(
    "records/terms.parquet",
    (
        TERM_KEY,
        text_column("relation", "The relation's name"),
        text_column("entity_type", "The relation's object type"),
        text_column("name", "The entity's commonest spelling"),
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
    "records/cells.parquet", (CELL_KEY, SOURCE, COLUMN, text_column("text", "What the cell or cells hold"))
)
"""The distinct texts that were read as facts. Withheld text is not among them."""

PARTS = Table(
    "records/parts.parquet",
    (
        PART_KEY,
        SOURCE,
        FILE,
        SHEET,
        count_column("rows", "All rows below the header, as the reader counted them"),
        count_column(
            "blank", "Blank rows and repeated headers: their outcome is empty, and no ledger lists them"
        ),
        count_column("used", "Rows whose outcome is used, which no ledger lists either"),
    ),
)
LEDGER = Table("records/ledger.parquet", (PART_KEY, ROW, text_column("outcome", "Any RowOutcome but used")))
"""A part's rows are its blank rows, its used rows and its rows here."""
FIELDS = Table(
    "records/fields.parquet",
    (
        SOURCE,
        COLUMN,
        text_column("role", "The study key that names it: visit_date, sex, or a relation"),
        count_column("rows", "Well-formed rows that passed the source's filter"),
        count_column("missing", "Those of them in which it is empty or holds a word for missing"),
    ),
)
NOTICES = Table(
    "records/notices.parquet",
    (
        text_column("notice", "A Notice. One that cannot apply to the study has no row"),
        text_column("source", "Null where it concerns no single source"),
        count_column("count", "How many were met"),
        count_column("total", "Out of how many"),
    ),
)
SUSPECTS = Table(
    "records/suspects.parquet",
    (text_column("notice", "A Notice"), CODE, START, NUMBER),
)
"""The visits and patients behind the notices that a steward may want to look up."""
SUSPECT_PLACES = Table(
    "records/suspect_places.parquet",
    (
        text_column("notice", "A Notice"),
        SOURCE,
        FILE,
        SHEET,
        count_column("row", "The first row that has the cell; null for a whole file or column"),
        COLUMN,
        count_column("rows", "How many rows have it"),
    ),
)
"""The cells, columns and files behind the notices. A distinct cell is listed once."""
SUSPECT_NAMES = Table(
    "records/suspect_names.parquet",
    (
        text_column("notice", "A Notice"),
        text_column("entity_type", "The relation's object type"),
        text_column("name", "The entity's commonest spelling"),
        text_column("spellings", "All its spellings"),
    ),
)
"""The entities behind the notices."""
UNREAD = Table(
    "records/unread.parquet",
    (
        FILE,
        SHEET,
        text_column("reason", "Why it was not read"),
        count_column("rows", "The rows or resources in it; null where it was not opened"),
        Column("may_be_mistake", pa.bool_(), "Whether it looks like the study's own records"),
    ),
)
"""The files, sheets and FHIR resource types in the input that no source or lookup reads."""
REJECTED = Table(
    "records/rejected.parquet",
    (
        VISIT_KEY,
        text_column("relation", "The relation's name"),
        text_column("name", "The entity's key"),
        CELL_KEY,
    ),
)
"""The facts that verdicts withheld, with each cell that states one."""
QUARANTINE = Table(
    "audit/quarantine.parquet", (FILE, SHEET, ROW, COLUMN, text_column("rule", "A Rule"), SOURCE)
)
_KEY = text_column("key", "The columns and values that find the row in its table, as in `visit_id=7, line=2`")
KEYS = Table("records/keys.parquet", (FILE, ROW, _KEY))
"""Only for a database. There a file is a table, and a row's number is its place in their sorted order."""
KEYED_QUARANTINE = Table(QUARANTINE.path, (*QUARANTINE.columns, _KEY))
"""The quarantine of a database."""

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
    SUSPECT_PLACES,
    SUSPECT_NAMES,
    UNREAD,
    REJECTED,
    QUARANTINE,
)
