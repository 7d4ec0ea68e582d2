"""One patient's record, with all their facts, also those that no model knows."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ....schemas.tables.graph import ALLERGY, ENTITIES, PATIENT, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ...results.asked import dead_patients


class Names(NamedTuple):
    """A graph's names by id, without the patients', so that no other patient's code can reach the page."""

    entities: dict[int, str]
    relations: dict[int, str]

    @classmethod
    def read(cls, output: Path) -> "Names":
        entities = ENTITIES.read(output).filter(pc.field("entity_type") != PATIENT)
        return cls(_by_id(entities, "entity_id"), _by_id(RELATIONS.read(output), "relation_id"))


class Visit(NamedTuple):
    number: int
    day: date | None
    days_since_previous: int | None
    age: int | None
    facts: dict[str, list[str]]
    """The entities, by relation."""


class Record(NamedTuple):
    code: str
    sex: str | None
    visits: list[Visit]
    allergies: list[str]
    """Also those that no visit holds."""
    has_died: bool

    @classmethod
    def read(cls, graph: Path, code: str, cautions: pa.Table) -> "Record":
        """`cautions` are this patient's."""
        named = (pc.field("entity_type") == PATIENT) & (pc.field("name") == code)
        own = pc.field("subject_id") == ENTITIES.read(graph).filter(named)["entity_id"][0]
        visits = [
            Visit(row["visit_index"], row["day"], row["days_since_previous"], row["age"], {})
            for row in VISITS.read(graph).filter(own).sort_by("visit_index").to_pylist()
        ]
        names, facts = Names.read(graph), QUADRUPLES.read(graph).filter(own)
        for fact in facts.sort_by([("relation_id", "ascending"), ("object_id", "ascending")]).to_pylist():
            found = visits[fact["visit_index"] - 1].facts.setdefault(names.relations[fact["relation_id"]], [])
            found.append(names.entities[fact["object_id"]])
        allergies = sorted(set(cautions.filter(pc.field("caution") == ALLERGY)["name"].to_pylist()))
        sex = PATIENTS.read(graph).filter(own)["sex"][0].as_py()
        return cls(code, sex, visits, allergies, bool(dead_patients(cautions)))


def _by_id(table: pa.Table, column: str) -> dict[int, str]:
    return dict(zip(table[column].to_pylist(), table["name"].to_pylist(), strict=True))
