"""A study built without Dagster, and its graph in words."""

import pandas as pd

from cgtkg.assets.workflows import build
from cgtkg.assets.workflows.workspace import Workspace


def built(output, study, records=None, splits=False):
    workspace = Workspace.open(study, records, output)
    output.mkdir()
    build.build_graph(workspace.study, output)
    if splits:
        build.build_splits(workspace)
    return workspace


def named_facts(output):
    """The set of (subject, visit, relation, object)."""
    names = pd.read_parquet(output / "graph/entities.parquet").set_index("entity_id")["name"]
    relations = pd.read_parquet(output / "graph/relations.parquet").set_index("relation_id")["name"]
    facts = pd.read_parquet(output / "graph/quadruples.parquet")
    columns = (
        facts.subject_id.map(names),
        facts.visit_index,
        facts.relation_id.map(relations),
        facts.object_id.map(names),
    )
    return set(zip(*columns, strict=True))
