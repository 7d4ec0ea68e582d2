"""The dense ids that models work in, and the graph's ids behind them."""

from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from ..schemas.codes import find_parents
from ..schemas.tables.graph import ABSENT_PREFIX, PATIENT
from ..schemas.tables.runs import VOCABULARY, Setting
from ..schemas.tables.splits import SPLIT_ENTITIES, SPLIT_PARENTS, SPLIT_RELATIONS, Cohort
from ..schemas.tables.table import Table

BLANKS = 32
"""The nameless entities of each type that a pool's vocabulary ends with. They are in none of its facts."""


class Vocabulary:
    """A cohort's nodes and relations, numbered without gaps.

    Nodes are the entities, type by type in the order given, and then the patients. A benchmark has none.
    Relation `r + relation_count` is the inverse of `r`. Only a benchmark's queries ask one.
    """

    def __init__(
        self, nodes: pa.Table, relations: pa.Table, cohort: Cohort, parents: pa.Table | None
    ) -> None:
        # Types follow their first rows, since a type's name may be withheld. The sort is stable.
        types = nodes["entity_type"]
        nodes = nodes.take(pc.sort_indices(pc.index_in(types, pc.unique(types))))
        is_patient = pc.equal(nodes["entity_type"], PATIENT)
        self.entities = nodes.filter(pc.invert(is_patient))
        self.nodes = pa.concat_tables([self.entities, nodes.filter(is_patient).sort_by("entity_id")])
        self.relations = relations.sort_by("relation_id")
        self.cohort = cohort
        self.parents = find_parents(self.entities) if parents is None else parents
        self.entity_count: int = len(self.entities)
        self.node_count: int = len(self.nodes)
        self.relation_count: int = len(self.relations)
        self.relation_names: list[str] = self.relations["name"].to_pylist()
        self.targets = [r for r, name in enumerate(self.relation_names) if name in cohort.targets]

        ends = [*self.relations["object_type"].to_pylist(), *self.relations["subject_type"].to_pylist()]
        counted = {
            row["values"]: row["counts"] for row in pc.value_counts(self.entities["entity_type"]).to_pylist()
        }
        self.types: list[str] = [*counted, *sorted({*ends} - {*counted, PATIENT})]
        self.type_ranges: list[slice] = []
        """The range of entities that each type has."""
        for name in self.types:
            start = self.type_ranges[-1].stop if self.type_ranges else 0
            self.type_ranges.append(slice(start, start + counted.get(name, 0)))
        self.answer_type = [-1 if name == PATIENT else self.types.index(name) for name in ends]
        """The type of each relation's and each inverse's answers; -1 for patients."""

    @property
    def is_benchmark(self) -> bool:
        return self.cohort.kind == "given"

    def candidates(self, relation: int) -> slice:
        return self.type_ranges[self.answer_type[relation]]

    def entity_types(self) -> Tensor:
        """Each entity's place in `types`."""
        return torch.repeat_interleave(torch.tensor([span.stop - span.start for span in self.type_ranges]))

    def absences(self) -> Tensor:
        """Whether each relation holds what was stated as absent or resolved."""
        return torch.tensor([name.startswith(ABSENT_PREFIX) for name in self.relation_names])

    def dense_nodes(self, graph_ids: pa.ChunkedArray) -> Tensor:
        return as_tensor(pc.index_in(graph_ids, self.nodes["entity_id"])).long()

    def dense_relations(self, graph_ids: pa.ChunkedArray) -> Tensor:
        return as_tensor(pc.index_in(graph_ids, self.relations["relation_id"])).long()

    def graph_nodes(self, nodes: Tensor) -> pa.ChunkedArray:
        return self.nodes["entity_id"].take(nodes.cpu().numpy())

    def graph_relations(self, relations: Tensor) -> pa.ChunkedArray:
        """The graph's ids of these relations. An inverse gives the relation that it turns round."""
        return self.relations["relation_id"].take(relations.cpu().numpy() % self.relation_count)

    def with_patients(self, graph_ids: pa.ChunkedArray) -> "Vocabulary":
        """A copy that also has these patients. New ones need ids past its own, so that no node moves."""
        new = graph_ids.filter(pc.invert(pc.is_in(graph_ids, self.nodes["entity_id"])))
        columns = [new, pa.repeat(PATIENT, len(new)), pa.nulls(len(new), pa.string())]
        added = pa.table(columns, schema=self.nodes.schema)
        return Vocabulary(pa.concat_tables([self.nodes, added]), self.relations, self.cohort, self.parents)

    def with_blanks(self) -> "Vocabulary":
        types = [name for name in self.types for _ in range(BLANKS)]
        first = (pc.max(self.nodes["entity_id"]).as_py() or 0) + 1
        blanks = pa.table(
            [range(first, first + len(types)), types, [None] * len(types)], self.nodes.schema.names
        )
        nodes = pa.concat_tables([self.nodes, blanks.cast(self.nodes.schema)])
        return Vocabulary(nodes, self.relations, self.cohort, self.parents)

    def narrowed(self, kept: Tensor, has_relation: Tensor) -> "Vocabulary":
        """A pool's vocabulary: the entities `kept`, in that order, these relations, and all the patients."""
        entities = self.entities.take(kept.numpy())
        parents = self.parents.take(pc.index_in(entities["entity_id"], self.parents["entity_id"]).drop_null())
        for level in SPLIT_PARENTS.schema.names[1:]:
            # A family goes by its first entity, which may be among those that are gone.
            firsts = parents["entity_id"].take(pc.index_in(parents[level], parents[level]))
            parents = parents.set_column(parents.column_names.index(level), level, firsts)
        nodes = pa.concat_tables([entities, self.nodes[self.entity_count :]])
        return Vocabulary(
            nodes, self.relations.filter(has_relation.numpy()), self.cohort, parents
        ).with_blanks()

    def named_by(self, other: "Vocabulary") -> "Vocabulary":
        """A copy that also names the entities which `other` names."""
        names = other.nodes["name"].take(pc.index_in(self.nodes["entity_id"], other.nodes["entity_id"]))
        place = self.nodes.column_names.index("name")
        nodes = self.nodes.set_column(place, "name", pc.coalesce(self.nodes["name"], names))
        return Vocabulary(nodes, self.relations, self.cohort, self.parents)

    @classmethod
    def of_split(cls, folder: Path, setting: Setting = "forecast") -> "Vocabulary":
        vocabulary = cls._read(SPLIT_ENTITIES, folder, Cohort.read(folder).in_setting(setting))
        return vocabulary.with_blanks() if vocabulary.cohort.kind == "pool" else vocabulary

    @classmethod
    def of_run(cls, folder: Path) -> Self:
        return cls._read(VOCABULARY, folder, Cohort.read(folder))

    @classmethod
    def _read(cls, nodes: Table, folder: Path, cohort: Cohort) -> Self:
        parents = SPLIT_PARENTS.read(folder) if (folder / SPLIT_PARENTS.path).exists() else None
        rows = nodes.read(folder) if cohort.kind == "pool" else nodes.read(folder).sort_by("entity_id")
        return cls(rows, SPLIT_RELATIONS.read(folder), cohort, parents)

    def save(self, folder: Path) -> None:
        VOCABULARY.write(folder, self.nodes)
        SPLIT_RELATIONS.write(folder, self.relations)
        SPLIT_PARENTS.write(folder, self.parents)
        self.cohort.write(folder)


def as_tensor(column: pa.ChunkedArray) -> Tensor:
    """Copy a column into a tensor. Nulls in a column of numbers become NaN."""
    return torch.tensor(column.to_numpy())
