"""After the first reading of the text: learning terms, reading again, and each name's origin."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from ...schemas.tables.terms import TermOrigin
from ..database import Database
from ..fields import entity_key, fold, without_markup
from ..fields.names import plain
from ..terms.formulary import parent_medicine
from ..terms.learning import learn_terms
from ..terms.vocabulary import Term
from ..workers import Workers, read_the_rest
from .cell_findings import CellFindings
from .digests import Digest, digest
from .meanings import DESCRIBED, Interpreter, Meaning
from .scripts import insert, insert_columns

BATCH = 20_000

_PATIENTS_BY_PHRASE = """
    SELECT phrase, count(DISTINCT patient)
    FROM cell_phrases JOIN entries USING (cell) JOIN key_visits USING (row_key) JOIN visits USING (visit)
    GROUP BY phrase
"""
_EXTENT = "SELECT min(cell), max(cell), list(DISTINCT relation) FROM text_cells JOIN cells USING (cell)"
_TEXTS = """
    SELECT cell, source, relation, "column", coalesce(said, text) FROM text_cells JOIN cells USING (cell)
    WHERE cell >= $first AND cell < $first + $batch AND list_contains($relations::VARCHAR[], relation)
    ORDER BY cell
"""


class _Text(NamedTuple):
    cell: int
    source: int
    relation: str
    column: str
    said: str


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
    with Workers(interpreter, interpreter.study.threads) as workers:
        for texts in _texts_with(learned, db, interpreter):
            characters = sum(len(one.said) for one in texts)
            read_the_rest(shares := workers.share_out(partial(_read_texts, missing), texts, characters))
            findings.replace([one.cell for one in texts], [share.result() for share in shares])


def _texts_with(terms: list[Term], db: Database, interpreter: Interpreter) -> Iterator[list[_Text]]:
    """In batches, the texts other than prescriptions that may hold one of these terms."""
    find = AhoCorasick([_letters(term.spelling) for term in terms]).find_matches_as_indexes
    first, last, relations = db.run(_EXTENT).fetchall()[0]
    prose = [relation for relation in relations if interpreter.wording(relation) != "prescription"]
    for start in range(first, last + 1, BATCH):
        texts = map(_Text._make, db.run(_TEXTS, first=start, batch=BATCH, relations=prose).fetchall())
        if found := [text for text in texts if find(_letters(without_markup(text.said)))]:
            yield found


def _read_texts(
    missing: Mapping[int, frozenset[str]], interpreter: Interpreter, texts: Sequence[_Text]
) -> Digest:
    meanings = [Meaning(text.cell, text.relation, text.column) for text in texts]
    for text, meaning in zip(texts, meanings, strict=True):
        interpreter.read_text(text.said, meaning, missing[text.source])
    return digest(meanings)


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
    return "".join(plain(text).split()).casefold().replace("-", "")
