"""After the first reading of the text: learning terms, reading again, and each name's origin."""

from collections.abc import Iterator, Mapping
from functools import cache

from ahocorasick_rs import AhoCorasick

from ...schemas.tables.terms import TermOrigin
from ..database import Database
from ..fields import entity_key, fold, without_markup
from ..terms.formulary import parent_medicine
from ..terms.learning import learn_terms
from ..terms.vocabulary import Term
from .cell_findings import CellFindings
from .meanings import DESCRIBED, Meaning
from .scripts import insert, insert_columns

BATCH = 20_000

_PATIENTS_BY_PHRASE = """
    SELECT phrase, count(DISTINCT patient)
    FROM cell_phrases JOIN entries USING (cell) JOIN key_visits USING (row_key) JOIN visits USING (visit)
    GROUP BY phrase
"""
_TEXTS = """
    SELECT cell, source, relation, "column", coalesce(said, text) FROM text_cells JOIN cells USING (cell)
    WHERE cell >= $first AND cell < $first + $batch ORDER BY cell
"""


def learn_and_read_again(db: Database, findings: CellFindings, missing: Mapping[int, frozenset[str]]) -> None:
    """Learn from the phrases that visits have, and read the texts that hold a learned term again.

    `missing` has each source's words for missing.
    """
    phrases, interpreter = list(findings.phrases), findings.interpreter
    counted = db.run(_PATIENTS_BY_PHRASE).fetchall() if phrases else []
    patients_by_phrase = dict(sorted((phrases[number], patients) for number, patients in counted))
    # A phrase that the user's synonyms merge is a term, however rare.
    merged = {fold(spelling) for _, spelling in interpreter.aids.merges} & patients_by_phrase.keys()
    learned = [Term(phrase, phrase, "finding", "user") for phrase in sorted(merged)]
    learned += [term for term in learn_terms(patients_by_phrase) if term.spelling not in merged]
    if not (learned := [term for term in learned if term.spelling not in interpreter.aids.rejected]):
        return
    interpreter.vocabularies.add(learned)
    spellings = AhoCorasick([_letters(term.spelling) for term in learned])
    is_prose = cache(lambda relation: interpreter.relations.wording(relation) != "prescription")
    first, last = db.run("SELECT min(cell), max(cell) FROM text_cells").fetchall()[0]
    for start in range(first, last + 1, BATCH):
        meanings = []
        for cell, source, relation, column, text in db.run(_TEXTS, first=start, batch=BATCH).fetchall():
            if is_prose(relation) and spellings.find_matches_as_indexes(_letters(without_markup(text))):
                meanings.append(meaning := Meaning(cell, relation, column))
                interpreter.read_text(text, meaning, missing[source])
        findings.replace(meanings)


def describe_texts(db: Database, findings: CellFindings) -> None:
    """Fill `phrases`, `finding_origins` and `ambiguous_entries`, for `texts.sql`."""
    if findings.phrases:
        insert_columns(db, "phrases", phrase=list(findings.phrases.values()), words=list(findings.phrases))
    insert(db, "finding_origins", _origins(db, findings))
    ambiguous = (
        (one.spelling, one.name, one.relation, one.file, one.sheet, one.row, read_as, entity_key(read_as))
        for one, read_as in findings.interpreter.aids.ambiguous.items()
    )
    insert(db, "ambiguous_entries", ambiguous)


def _origins(db: Database, findings: CellFindings) -> Iterator[tuple[int, str, str | None, str | None]]:
    in_text = "SELECT DISTINCT finding FROM cell_findings SEMI JOIN text_cells USING (cell)"
    numbers = {number for (number,) in db.run(in_text).fetchall()}
    for (relation, finding), number in findings.numbers.items() if numbers else ():
        if number in numbers:
            yield number, *_origin(findings, relation, finding.name)


def _origin(findings: CellFindings, relation: str, name: str) -> tuple[str, str | None, str | None]:
    """A name's origin, code and parent. A report's `item: descriptor` has those of its item."""
    interpreter, is_by_shape = findings.interpreter, (relation, name) in findings.by_shape
    if interpreter.is_as_written(relation):
        return TermOrigin.AS_WRITTEN, None, None
    is_medicine = interpreter.relations.wording(relation) == "prescription"
    for named in (interpreter.merged(relation, name), name, name.partition(DESCRIBED)[0]):
        if term := interpreter.vocabularies.term_named(named, relation):
            return term.origin, term.code, term.parent or (parent_medicine(named) if is_medicine else None)
    medicine = (
        interpreter.vocabularies.rules(relation).formulary.identify(fold(name)) if is_medicine else None
    )
    return (
        TermOrigin.BY_SHAPE if is_by_shape else TermOrigin.BUILT_IN,
        None,
        medicine.parent if medicine else None,
    )


def _letters(text: str) -> str:
    """A text as far as every way of writing it agrees: a reader may pass over a space or a hyphen."""
    return fold(text).replace(" ", "").replace("-", "")
