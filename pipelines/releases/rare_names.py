"""The names in a graph that may not be shown, and tables without them. Such a name may be a person's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ...schemas.study.study import Study
from ...schemas.tables.graph import ABSENT_PREFIX, ENTITIES, QUADRUPLES, RELATIONS
from ...schemas.tables.table import Table
from ...schemas.tables.terms import CODE_NAMES, MERGES, REJECTED_TERMS, TERM_SPELLINGS, TermOrigin
from ..database import connect
from ..disclosure import may_be_named, relation_may_be_named
from ..fields import entity_key
from ..terms.built_in import built_in_vocabulary

Edits = Mapping[Table, Callable[[pa.Table], pa.Table]]

_HOLDERS = """
    SELECT {id}, name, coalesce(patients, 0) FROM {names}
    LEFT JOIN (SELECT {column} AS {id}, count(DISTINCT subject_id) AS patients FROM quadruples GROUP BY 1)
    USING ({id})
"""
_ENTITIES = (
    _HOLDERS.format(id="entity_id", names="entities", column="object_id") + "WHERE entity_type <> 'patient'"
)
_RELATIONS = _HOLDERS.format(id="relation_id", names="relations", column="relation_id")


@dataclass(frozen=True)
class RareNames:
    entities: frozenset[int] = frozenset()
    relations: frozenset[int] = frozenset()
    types: tuple[str, ...] = ()
    """The entity types that only those relations have, and are named after."""
    shown: frozenset[str] | None = None
    """The other entities' names. None if nothing is to be hidden."""

    def hide_entities(self, entities: pa.Table) -> pa.Table:
        rows = entities.to_pylist()
        for row in rows:
            row["entity_type"] = self._type(row["entity_type"])
            if row["entity_id"] in self.entities:
                row["name"] = None
        return pa.Table.from_pylist(rows, entities.schema)

    def hide_relations(self, relations: pa.Table) -> pa.Table:
        rows = relations.to_pylist()
        for row in rows:
            row["object_type"] = self._type(row["object_type"])
            if row["relation_id"] in self.relations:
                # Models tell what was stated as absent by its prefix.
                prefix = ABSENT_PREFIX * row["name"].startswith(ABSENT_PREFIX)
                row["name"] = f"{prefix}(unnamed {row['relation_id']})"
        return pa.Table.from_pylist(rows, relations.schema)

    def term_edits(self, output: Path) -> Edits:
        """Cut the terms down to the built-in ones and those that lead to a name which may be shown."""
        if self.shown is None:
            return {}
        # A result's name is that of its test, and then its level.
        keys = {entity_key(part) for name in self.shown for part in (name, name.rpartition(": ")[0] or name)}
        merges = MERGES.read(output).to_pylist()
        keys |= {entity_key(row["spelling"]) for row in merges if entity_key(row["merge_into"]) in keys}
        built_in = built_in_vocabulary()
        listed = {*built_in.rejected, *(term.spelling for term in built_in.terms)}

        def keeping(is_kept: Callable[[dict[str, str]], bool]) -> Callable[[pa.Table], pa.Table]:
            return lambda rows: pa.Table.from_pylist(list(filter(is_kept, rows.to_pylist())), rows.schema)

        return {
            TERM_SPELLINGS: keeping(
                lambda row: row["origin"] == TermOrigin.BUILT_IN or entity_key(row["name"]) in keys
            ),
            MERGES: keeping(lambda row: entity_key(row["merge_into"]) in keys),
            CODE_NAMES: keeping(lambda row: entity_key(row["name"]) in keys),
            # What a steward rejects is often a person's name.
            REJECTED_TERMS: keeping(lambda row: row["spelling"] in listed),
        }

    def _type(self, name: str) -> str:
        return f"(unnamed type {self.types.index(name)})" if name in self.types else name


def find_rare_names(study: Study, output: Path, scratch: Path, targets: set[str]) -> RareNames:
    declared = {*study.relations, *targets, *(name for one in study.sources.values() for name in one.facts)}
    with connect(study, scratch) as db:
        db.open(output, ENTITIES, RELATIONS, QUADRUPLES)
        entities, relations = db.run(_ENTITIES).fetchall(), db.run(_RELATIONS).fetchall()
        types = dict(db.run("SELECT relation_id, object_type FROM relations").fetchall())
    rare = {id_ for id_, name, patients in entities if not may_be_named(name, patients)}
    unnamed = {
        id_ for id_, name, patients in relations if not relation_may_be_named(name, patients, declared)
    }
    named_types = {kind for id_, kind in types.items() if id_ not in unnamed}
    return RareNames(
        entities=frozenset(rare),
        relations=frozenset(unnamed),
        types=tuple(sorted({*types.values()} - named_types)),
        shown=frozenset(name for id_, name, _ in entities if id_ not in rare),
    )
