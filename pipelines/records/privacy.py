"""Which cells hold an identifier. Free text is judged cell by cell; ids and codes by their whole column.

A long number may look like a phone number or a resident id by chance. Its column tells which it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from ...schemas.errors import UserError
from ..database import Database
from ..fields import find_identifier, is_identifier
from .sources import Field, OpenSource

KIND_NAMES = {
    "phone": "phone numbers",
    "resident_id": "resident id numbers",
    "ssn": "social security numbers",
    "email": "e-mail addresses",
}
LIKE_A_CODE = re.compile(r"[A-Za-z0-9._/:-]*\d{11}[A-Za-z0-9._/:-]*")
SHARED_BY = 5
"""A number that so many patients have is nobody's own."""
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


def cells_with_identifiers(db: Database, source: OpenSource, field: Field, table: str) -> dict[int, str]:
    """For each cell of `table` that holds one, the header of the column that it stands in."""
    columns = source.columns
    codes = columns.keys_of(field.value if field.kind == "code" else None, field.facts.name)
    relation = f"lower(concat('', {columns.sql(field.facts.relation)}))"
    withheld: dict[int, str] = {}
    for key in columns.keys_of(*field.inputs.values()):
        distinct = db.run(f"SELECT DISTINCT {key} FROM {table} WHERE {key} IS NOT NULL").fetchall()
        if not (texts := [text for (text,) in distinct if find_identifier(text)]):
            continue
        holding = (
            f"SELECT cell, {relation}, trimmed({key}) FROM {table} WHERE {key} IN (SELECT unnest($texts))"
        )
        found = db.run(holding, texts=texts).fetchall()
        lookalikes: dict[str, set[str]] = defaultdict(set)
        for _, group, text in found:
            if key in codes and LIKE_A_CODE.fullmatch(text):
                lookalikes[group].add(text)
        innocent = set(_codes(db, source, table, relation, key, lookalikes))
        withheld |= {cell: columns.header(key) for cell, *text in found if tuple(text) not in innocent}
    return withheld


def _codes(
    db: Database, source: OpenSource, table: str, relation: str, key: str, lookalikes: dict[str, set[str]]
) -> Iterator[tuple[str, str]]:
    """The lookalikes that are codes after all. In a long table, each relation counts as a column."""
    patient = source.columns.sql(source.spec.patient_id)
    for group, texts in lookalikes.items():
        distinct = f"SELECT DISTINCT trimmed({key}) FROM {table} WHERE {relation} = $group"
        column = {text for (text,) in db.run(distinct, group=group).fetchall() if text}
        pairs, patients = db.run(
            f"""SELECT count(*), count(DISTINCT patient) FROM (
                SELECT DISTINCT {patient} AS patient, trimmed({key}) AS text FROM {source.rows}
                WHERE kept AND {relation} = $group AND text IN (SELECT unnest($texts)))""",
            group=group,
            texts=list(texts),
        ).fetchall()[0]
        one_each = len(texts) >= FEWEST_TO_JUDGE and pairs <= NEARLY_ONE * min(len(texts), patients)
        all_codes = pairs >= SHARED_BY * len(texts) or (2 * len(texts) >= len(column) and not one_each)
        yield from ((group, text) for text in (texts if all_codes else _among_their_like(texts, column)))


def _among_their_like(lookalikes: Collection[str], column: set[str]) -> set[str]:
    """Those whose shape is mostly that of values that identify nobody."""
    innocent = Counter(map(_shape, column.difference(lookalikes)))
    suspect = Counter(map(_shape, lookalikes))
    return {
        text
        for text in lookalikes
        if LIKE_A_CODE.fullmatch(text) and innocent[_shape(text)] >= suspect[_shape(text)]
    }


def _shape(text: str) -> str:
    return re.sub(r"\d{5,}", "#", text.removeprefix("-"))
