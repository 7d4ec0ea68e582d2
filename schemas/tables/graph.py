"""The graph's tables: where each lies, and what its columns are."""

import pyarrow as pa

from .table import Column, Table

PATIENT = "patient"
ALLERGY = "allergy"
ABSENT_PREFIX = "no_"

SUBJECT_ID = Column("subject_id", pa.int32(), "The patient's entity_id")
RELATION_ID = Column("relation_id", pa.int32(), "The relation")
OBJECT_ID = Column("object_id", pa.int32(), "The entity_id of what was recorded")
VISIT_INDEX = Column("visit_index", pa.int32(), "The visit's place among the patient's visits, from 1")
SEX = Column("sex", pa.string(), "F or M; null where not given")
SEX_SO_FAR = Column("sex_so_far", pa.string(), "F or M, if the rows up to this visit agree on one; else null")
AGE = Column("age", pa.int32(), "Whole years at the visit, at most 90; null where not given")
DAYS_SINCE_PREVIOUS = Column(
    "days_since_previous", pa.int32(), "Days since the previous visit's start; null without dates"
)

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
        SEX_SO_FAR,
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
