"""From a quadruple back to the cells that said it. No message repeats the patient's values."""

from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.tables.graph import ENTITIES, RELATIONS
from ...schemas.tables.records import CELLS, KEYS, OBSERVATIONS, PARTS, RECORD_PATIENTS, RECORD_VISITS, TERMS
from ...schemas.tables.table import Table
from ..benchmark import GIVEN_FACTS
from ..fields import entity_key

_NO_SUCH_FACT = (
    "The graph has no such fact at that visit. Visits count from 1, as in graph/quadruples.parquet."
)


class Origin(NamedTuple):
    """A place in the records, as they stood when the graph was built."""

    file: str
    sheet: str | None
    row: int
    column: str | None
    key: str | None = None
    """In a database, what finds the row in the table that `file` names."""

    def __str__(self) -> str:
        sheet = f", sheet '{self.sheet}'" if self.sheet is not None else ""
        column = f", column '{self.column}'" if self.column else ""
        row = f"key ({self.key})" if self.key else f"row {self.row}"
        return f"{self.file}{sheet}, {row}{column}"


def trace_names(
    study: Study, output: Path, patient: str, relation: str, entity: str, visit: int
) -> list[Origin]:
    if study.benchmark:
        subject_id, object_id = (
            _one(output, ENTITIES, "entity", name=name)["entity_id"] for name in (patient, entity)
        )
        relation_id = _one(output, RELATIONS, "relation", name=relation)["relation_id"]
        return trace_ids(study, output, subject_id, relation_id, object_id, visit)
    patient_key = _one(output, RECORD_PATIENTS, "patient", code=patient.strip())["patient"]
    visit_key = _one(output, RECORD_VISITS, "visit of that patient", patient=patient_key, visit_index=visit)[
        "visit"
    ]
    if not (terms := _rows(output, TERMS, relation=Relations(study.relations).named(relation))):
        raise UserError(f"The graph has no such relation. They are listed in {RELATIONS.path}.")
    # Its very spelling first, since codes may differ by their letter case alone.
    alike = [term for term in terms if entity_key(term["name"]) == entity_key(entity)]
    term = min(alike, key=lambda term: term["name"] != entity)["term"] if alike else None
    if term is None:
        raise UserError(f"That relation has no such entity. Spell it as {ENTITIES.path} does.")
    if not (said := _rows(output, OBSERVATIONS, visit=visit_key, term=term)):
        raise UserError(_NO_SUCH_FACT)
    parts = {part["part"]: part for part in PARTS.read(output).to_pylist()}
    columns = {
        cell: _one(output, CELLS, "cell", cell=cell)["column"] for cell in {one["cell"] for one in said}
    }
    origins = (
        Origin(parts[one["part"]]["file"], parts[one["part"]]["sheet"], one["row"], columns[one["cell"]])
        for one in said
    )
    return [_with_key(output, origin) for origin in dict.fromkeys(origins)]


def _with_key(output: Path, origin: Origin) -> Origin:
    keyed = _rows(output, KEYS, file=origin.file, row=origin.row) if (output / KEYS.path).exists() else []
    return origin._replace(key=keyed[0]["key"]) if keyed else origin


def trace_ids(
    study: Study, output: Path, subject_id: int, relation_id: int, object_id: int, visit: int
) -> list[Origin]:
    if not study.benchmark:
        patient, entity = (
            _one(output, ENTITIES, "entity_id", entity_id=id_)["name"] for id_ in (subject_id, object_id)
        )
        relation = _one(output, RELATIONS, "relation_id", relation_id=relation_id)["name"]
        return trace_names(study, output, patient, relation, entity, visit)
    ids = {"subject_id": subject_id, "relation_id": relation_id, "object_id": object_id, "visit_index": visit}
    if not (lines := _rows(output, GIVEN_FACTS, **ids)):
        raise UserError(_NO_SUCH_FACT)
    files = {part["source"]: part["file"] for part in PARTS.read(output).to_pylist()}
    return [Origin(files[line["split"]], None, line["row"], None) for line in lines]


def _rows(output: Path, table: Table, **equal_to: object) -> list[dict[str, Any]]:
    if any(isinstance(value, int) and value.bit_length() > 31 for value in equal_to.values()):
        return []
    filters = [(column, "=", value) for column, value in equal_to.items()]
    rows: list[dict[str, Any]] = pq.read_table(
        output / table.path, filters=filters, partitioning=None
    ).to_pylist()
    return rows


def _one(output: Path, table: Table, what: str, **equal_to: object) -> dict[str, Any]:
    if not (rows := _rows(output, table, **equal_to)):
        raise UserError(f"The graph has no such {what}.")
    return rows[0]
