"""A study built without Dagster, and its graph in words."""

from dataclasses import replace

import pandas as pd

from cgtkg.assets.stages.declared import QUADRUPLES, SPLITS
from cgtkg.assets.workspace import Workspace
from support.application import make


def built(output, study, records=None, splits=False):
    workspace = Workspace.open(study, records, output)
    # A few rows with one fault among them would not pass the gate.
    workspace = replace(workspace, study=workspace.study.model_copy(update={"quarantine_limit": 1}))
    return make(workspace, SPLITS if splits else QUADRUPLES).workspace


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
