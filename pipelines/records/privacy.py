"""Which cells hold an identifier. Free text is judged cell by cell; ids and codes by their whole column.

A long number may look like a phone number or a resident id by chance. Its column tells which it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ..database import Database
from ..fields import MAY_HOLD_IDENTIFIER, find_identifier, is_identifier
from .columns import constant
from .sources import WITHHELD, Field, OpenSource

KIND_NAMES = {
    "phone": "phone numbers",
    "resident_id": "resident id numbers",
    "ssn": "social security numbers",
    "email": "e-mail addresses",
}
LIKE_A_CODE = re.compile(r"[A-Za-z0-9._/:-]*\d{11}[A-Za-z0-9._/:-]*")
DECIMAL = re.compile(r"\d\.\d+")
SHARED_BY = 5
"""The number of patients from which a long number is a code, and nobody's own."""
FEWEST_TO_JUDGE = 3
NEARLY_ONE = 1.2


def identifiers_among_patients(db: Database, source: OpenSource) -> set[str]:
    """The stray identifiers in a patient column. A column made of them stops the run."""
    codes = (
        f"SELECT DISTINCT patient_id FROM written WHERE source = {source.number} AND patient_id IS NOT NULL"
    )
    long_enough = db.run(f"{codes} AND (length(patient_id) > 9 OR contains(patient_id, '@'))").fetchall()
    found = {code: kind for (code,) in long_enough if (kind := is_identifier(code))}
    if not found:
        return set()
    column = {code for (code,) in db.run(codes).fetchall()}
    if len(found) > len(column) / 2:
        commonest = Counter(sorted(found.values())).most_common(1)[0][0]
        raise UserError(
            f"The patient ids in {source.where(source.spec.patient_id)} are {KIND_NAMES[commonest]}. "
            "Replace them with study codes, and keep the key apart from the records."
        )
    return found.keys() - _among_their_like(found.keys(), column)


def cells_with_identifiers(
    source: OpenSource, field: Field, table: str, relations: Relations
) -> dict[int, str]:
    """The cells of `table` that hold an identifier, each with the header of its column."""
    columns, db = source.columns, source.columns.db
    inputs = field.inputs
    partner = inputs.pop("partner")
    # An entity's own field reads nothing of the text beside it.
    coded = field.value if field.holds_codes else partner
    codes = columns.keys_of(coded, field.facts.name)
    relation = _relation(source, field)
    withheld: dict[int, str] = {}
    for key in columns.keys_of(*inputs.values(), coded):
        if not (texts := _suspects(source, table, key)):
            continue
        holds = f"{key} IN (SELECT unnest({constant(db, texts)}))"
        innocent = _only_codes(source, field, table, relations, key, holds) if key in codes else set()
        found = db.run(f"SELECT cell, {relation}, {key} FROM {table} WHERE {holds}").fetchall()
        withheld |= {
            cell: columns.header(key)
            for cell, group, text in found
            if (group, text) not in innocent and not _is_unrounded_result(field, relations, group, text)
        }
    return withheld


def _suspects(source: OpenSource, table: str, key: str) -> list[str]:
    """A column's distinct texts that seem to hold an identifier."""
    db, texts = source.columns.db, f"SELECT DISTINCT {key} FROM {table}"
    if source.is_history:  # Its cells were judged by their whole column, which a few patients' cannot redo.
        return [text for (text,) in db.run(f"{texts} WHERE {key} = $mark", mark=WITHHELD).fetchall()]
    possible = db.run(f"{texts} WHERE regexp_matches({key}, $signs)", signs=MAY_HOLD_IDENTIFIER).fetchall()
    return [text for (text,) in possible if find_identifier(text)]


def _is_unrounded_result(field: Field, relations: Relations, group: str, text: str) -> bool:
    """Whether a seeming identifier is a decimal. In a note, 1.13812345678 is a list's first item."""
    wording = relations.wording(relations.named(group or field.relation))
    return (field.kind == "measurement" or wording == "labs") and not find_identifier(DECIMAL.sub("#", text))


def _relation(source: OpenSource, field: Field) -> str:
    """SQL for a row's relation. In a long table, each relation counts as a column of its own."""
    return f"lower(concat('', {source.columns.sql(field.facts.relation)}))"


def _only_codes(
    source: OpenSource, field: Field, table: str, relations: Relations, key: str, holds: str
) -> set[tuple[str, str]]:
    """The relations and texts whose seeming identifiers are all codes."""
    db, relation = source.columns.db, _relation(source, field)
    patient = source.columns.sql(source.spec.patient_id or source.spec.visit_id)
    uses = f"SELECT {relation}, {key}, list(DISTINCT {patient}) FROM {source.rows} WHERE kept AND {holds}"
    suspects: dict[tuple[str, str], set[str]] = {}
    owners: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for group, text, patients in db.run(f"{uses} GROUP BY ALL").fetchall():
        suspects[group, text] = set(filter(find_identifier, field.codes_in(text.strip())))
        for code in filter(LIKE_A_CODE.fullmatch, suspects[group, text]):
            owners[group][code].update(patients)
    column: dict[str, set[str]] = defaultdict(set)
    for group, text in db.run(f"SELECT DISTINCT {relation}, {key} FROM {table} WHERE {key} <> ''").fetchall():
        column[group].update(field.codes_in(text.strip()) if group in owners else ())
    codes: dict[str, set[str]] = {}
    for group, lookalikes in owners.items():
        is_coded = relations.wording(relations.named(group or field.relation)) != "findings"
        codes[group] = _codes(lookalikes, column[group], is_coded)
    return {cell for cell, found in suspects.items() if found and found <= codes.get(cell[0], set())}


def _codes(lookalikes: dict[str, set[str]], column: set[str], is_coded: bool) -> set[str]:
    """The lookalikes that are codes after all. Each comes with the patients who have it."""
    pairs = sum(map(len, lookalikes.values()))
    patients = len(set().union(*lookalikes.values()))
    if len(lookalikes) >= FEWEST_TO_JUDGE:
        are_personal = pairs <= NEARLY_ONE * min(len(lookalikes), patients)
    else:
        are_personal = not is_coded  # Medicines, diagnoses and labs have long codes; a note has none.
    if pairs >= SHARED_BY * len(lookalikes) or (2 * len(lookalikes) >= len(column) and not are_personal):
        return set(lookalikes)
    return _among_their_like(lookalikes, column)


def _among_their_like(lookalikes: Collection[str], column: set[str]) -> set[str]:
    """The lookalikes whose shape is mostly that of values that identify nobody."""
    innocent = Counter(map(_shape, column.difference(lookalikes)))
    suspect = Counter(map(_shape, lookalikes))
    return {
        text
        for text in lookalikes
        if LIKE_A_CODE.fullmatch(text) and innocent[_shape(text)] >= suspect[_shape(text)]
    }


def _shape(text: str) -> str:
    return re.sub(r"\d{5,}", "#", text.removeprefix("-"))
