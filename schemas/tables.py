"""The graph's and the splits' tables: where each lies, and what its columns are."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

PATIENT = "patient"
ABSENT_PREFIX = "no_"

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")


class Column(NamedTuple):
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True)
class Table:
    """A Parquet file. `path` is relative to the output, split or model folder that holds it."""

    path: str
    columns: tuple[Column, ...]

    @property
    def name(self) -> str:
        return Path(self.path).stem

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def moved_to(self, path: str) -> "Table":
        return replace(self, path=path)

    def read(self, folder: Path) -> pa.Table:
        return pq.ParquetFile(folder / self.path).read()

    def write(self, folder: Path, rows: pa.Table) -> None:
        path = folder / self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(rows.select(self.schema.names).cast(self.schema), path, compression="zstd")


SUBJECT_ID = Column("subject_id", pa.int32(), "The patient's entity_id")
RELATION_ID = Column("relation_id", pa.int32(), "The relation")
OBJECT_ID = Column("object_id", pa.int32(), "The entity_id of what was recorded")
VISIT_INDEX = Column("visit_index", pa.int32(), "The visit's place among the patient's visits, from 1")
SPLIT = Column("split", pa.string(), "train, valid or test")
SEX = Column("sex", pa.string(), "F or M; null where not given")
AGE = Column("age", pa.int32(), "Whole years at the visit, at most 90; null where not given")
DAYS_SINCE_PREVIOUS = Column(
    "days_since_previous", pa.int32(), "Days since the previous visit's start; null without dates"
)

# The graph, in the output folder

ENTITIES = Table(
    "graph/entities.parquet",
    (
        Column("entity_id", pa.int32(), "From 0, in the order of type and name"),
        Column("entity_type", pa.string(), "patient, or a relation's object type"),
        Column("name", pa.string(), "The entity's name; a patient's is their study code"),
    ),
)
RELATIONS = Table(
    "graph/relations.parquet",
    (
        Column("relation_id", pa.int32(), "From 0, in the order of name"),
        Column("name", pa.string(), "no_<relation> holds what was stated as absent or resolved"),
        Column("subject_type", pa.string(), "The entity type of every subject"),
        Column("object_type", pa.string(), "The entity type of every object"),
    ),
)
QUADRUPLES = Table("graph/quadruples.parquet", (SUBJECT_ID, RELATION_ID, OBJECT_ID, VISIT_INDEX))
LATE_QUADRUPLES = QUADRUPLES.moved_to("graph/late.parquet")
"""Those quadruples that were reported only after their visit, and so are never known "today"."""
VISITS = Table(
    "graph/visits.parquet",
    (
        SUBJECT_ID,
        VISIT_INDEX,
        DAYS_SINCE_PREVIOUS,
        AGE,
        Column("day", pa.date32(), "The day the visit began; null without dates"),
    ),
)
PATIENTS = Table(
    "graph/patients.parquet",
    (
        SUBJECT_ID,
        SEX,
        Column("order_is_sure", pa.bool_(), "False if a row's visit could not be established"),
    ),
)

# A split folder: all that training needs, under the graph's ids, with no patient code, date or source row

SPLIT_FACTS = {split: QUADRUPLES.moved_to(f"{split}.parquet") for split in SPLITS}
SPLIT_LATE = QUADRUPLES.moved_to("late.parquet")
SPLIT_ENTITIES = ENTITIES.moved_to("entities.parquet")
"""The cohort's patients, with null names, and every other entity of the graph. The ids have gaps."""
SPLIT_RELATIONS = RELATIONS.moved_to("relations.parquet")
SPLIT_VISITS = Table("visits.parquet", (SUBJECT_ID, VISIT_INDEX, DAYS_SINCE_PREVIOUS, AGE, SEX))
SPLIT_ASKED = Table("asked.parquet", (SPLIT, SUBJECT_ID, VISIT_INDEX))
"""The visits whose target facts are queries. Every other visit is history only."""
