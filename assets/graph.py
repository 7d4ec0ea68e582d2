"""The assets from records to graph."""

import dagster as dg

from ..schemas.tables.graph import ENTITIES, QUADRUPLES, RELATIONS
from ..schemas.tables.records import OBSERVATIONS
from .metadata import code_version, columns_of, materialized
from .resources import StudyResource
from .workflows import build

_GRAPH_CODE = code_version("pipelines.graph", "pipelines.benchmark")


@dg.asset(
    group_name="graph",
    metadata=columns_of(OBSERVATIONS),
    code_version=code_version("pipelines.records", "pipelines.benchmark"),
)
def visit_records(study: StudyResource) -> dg.MaterializeResult[None]:
    """The study's files as patients, visits and observations. A row is one thing recorded at a visit."""
    return materialized(study.do(build.build_records))


@dg.asset(group_name="graph", deps=[visit_records], metadata=columns_of(ENTITIES), code_version=_GRAPH_CODE)
def entities(study: StudyResource) -> dg.MaterializeResult[None]:
    """The graph's nodes. A row is a patient, or something recorded of one, such as a diagnosis."""
    return materialized(study.do(build.build_entities))


@dg.asset(group_name="graph", deps=[visit_records], metadata=columns_of(RELATIONS), code_version=_GRAPH_CODE)
def relations(study: StudyResource) -> dg.MaterializeResult[None]:
    """The graph's kinds of edge. A row is a relation, with the entity types that it joins."""
    return materialized(study.do(build.build_relations))


@dg.asset(
    group_name="graph",
    deps=[visit_records, entities, relations],
    metadata=columns_of(QUADRUPLES),
    code_version=_GRAPH_CODE,
)
def quadruples(study: StudyResource) -> dg.MaterializeResult[None]:
    """The temporal knowledge graph. A row is a fact: patient, relation, entity and visit number."""
    return materialized(study.do(build.build_quadruples))
