"""The terms: all that text and codes were read against, and the account of the text that was read."""

from enum import StrEnum

import pyarrow as pa

from .records import CODE, COLUMN, FILE, NUMBER, ROW, SHEET, SOURCE, START, TERM_KEY
from .table import Column, Table


class TermOrigin(StrEnum):
    """Why a name in the text became an entity."""

    BUILT_IN = "built_in"
    """It is in the built-in list, or is made of its parts by rule, as a body site with a descriptor is."""
    USER = "user"
    LEARNED = "learned"
    BY_SHAPE = "by_shape"
    """No list holds it, but it has the shape of a finding, or stands where a medicine does."""
    AS_WRITTEN = "as_written"
    """Its relation takes every clause."""


def _count(name: str, description: str) -> Column:
    return Column(name, pa.int64(), description)


def _text(name: str, description: str) -> Column:
    return Column(name, pa.string(), description)


_NAME = _text("name", "The entity's name")
_SPELLING = _text("spelling", "As it is looked for: in lower case and ordinary width")
_ORIGIN = _text("origin", "built_in, user, learned, by_shape or as_written")
_TERM_CODE = _text("code", "Its code in the user's list, if any")
_PARENT = _text("parent", "The herb that a preparation is made from")
_COLUMN_RELATION = _text("relation", "The relation of the column, or of the row")

# In terms/, which changes only when records pass the gate

TERM_ORIGINS = Table(
    "terms/term_origins.parquet",
    (
        _text("entity_type", "The entity's type; null for a term that no text gave"),
        _NAME,
        _ORIGIN,
        _TERM_CODE,
        _PARENT,
        _count("patients", "Those who have it, with any status"),
    ),
)
"""Each entity that text gave, and each other term of the vocabulary. Reading other records needs none."""

TERM_SPELLINGS = Table(
    "terms/term_spellings.parquet",
    (
        _SPELLING,
        _NAME,
        _text("kind", "finding or medicine: the text that it is looked for in. Null for both"),
        _ORIGIN,
        _TERM_CODE,
        _PARENT,
        _text("relation", "The one relation that it is looked for in, if its list names one"),
    ),
)
"""The vocabulary: the built-in, the user's and the learned terms."""
REJECTED_TERMS = Table("terms/rejected_terms.parquet", (_SPELLING,))
"""The spellings that a steward rejected. They give no fact."""
MERGES = Table(
    "terms/merges.parquet",
    (
        _text("entity_type", "The type that it holds for; empty for all"),
        _text("spelling", "Folded, unless case counts in that type"),
        _text("merge_into", "The name that it takes"),
    ),
)
"""The synonyms."""
CODE_GROUPS = Table(
    "terms/code_groups.parquet",
    (
        _text("relation", "The relation whose codes are grouped"),
        _text("code", "As the crosswalk writes it"),
        _text("group", "The entity that replaces it"),
    ),
)
"""The crosswalks."""
CODE_NAMES = Table(
    "terms/code_names.parquet",
    (_text("lookup", "Which of the study's lookups"), _text("code", "As the facts write it"), _NAME),
)
"""The dictionaries' entries for the codes in use, and the others that would give one of the entities."""
REJECTED_FACTS = Table(
    "terms/rejected_facts.parquet",
    (
        CODE,
        START,
        NUMBER,
        _text("relation", "The fact's relation"),
        _text("name", "Its entity, as the verdict has it"),
        _text("folded", "Its entity's key, after the synonyms"),
    ),
)
"""The facts that a reviewer rejected."""

FROZEN_TABLES = (TERM_SPELLINGS, REJECTED_TERMS, MERGES, CODE_GROUPS, CODE_NAMES, REJECTED_FACTS)
"""All that is needed to read other records as these were read."""
PATIENT_LEVEL_TERM_TABLES = (TERM_ORIGINS, REJECTED_FACTS)
"""Those in terms/ that a copy for serving may leave out."""


def as_read(table: Table) -> Table:
    """One of FROZEN_TABLES as the records stage leaves it, before the gate has judged those records."""
    return table.moved_to(f"records/{table.path}")


# In records/, of the records that were read last

TEXT_TERMS = Table("records/text_terms.parquet", (TERM_KEY, _ORIGIN, _TERM_CODE, _PARENT))
"""The rows of records/terms.parquet that some text gave."""
TEXT_COLUMNS = Table(
    "records/text_columns.parquet",
    (
        SOURCE,
        COLUMN,
        _COLUMN_RELATION,
        _count("texts", "Its cells, at a visit, that say something"),
        _count("texts_without_facts", "Those of them that gave no fact"),
        _count("findings", "The findings or medicines in them, each counted once a cell"),
        _count("by_shape", "Those of the findings that were kept for their shape"),
        _count("unread", "The phrases in them in which no term was found, each counted once a cell"),
    ),
)
"""The columns of notes, diagnoses, reports and prescriptions, with how much of each was read."""
UNREAD_PHRASES = Table(
    "records/unread_phrases.parquet",
    (
        _text("phrase", "Folded, without its cues"),
        _COLUMN_RELATION,
        SOURCE,
        COLUMN,
        _count("patients", "Those who have it in this column, under this relation"),
        _count("rows", "The rows that have it there"),
        _count("patients_anywhere", "Those who have it in any column"),
        FILE,
        SHEET,
        ROW,
    ),
)
"""The text that stayed out of the graph, and may hold people's names. The place is its first."""
SHAPED_NAMES = Table("records/shaped_names.parquet", (_NAME, *UNREAD_PHRASES.columns[1:]))
"""The entities that no list holds, and that were kept for their shape. The place is the first."""
AMBIGUOUS_SYNONYMS = Table(
    "records/ambiguous_synonyms.parquet",
    (
        _SPELLING,
        _text("name", "One of the terms that the lists give it to"),
        _text("relation", "The relation that its list names, if any"),
        _text("file", "The list"),
        SHEET,
        ROW,
        _text("read_as", "The entity that the spelling gives: itself, or the built-in herb that it names"),
        _count("patients", "Those whose text gave that entity"),
    ),
)
"""The synonyms that were not merged: the lists give them to several terms, or they are herbs of their own."""

TEXT_TABLES = (TEXT_TERMS, TEXT_COLUMNS, UNREAD_PHRASES, SHAPED_NAMES, AMBIGUOUS_SYNONYMS)
