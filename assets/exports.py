"""The ways out to other tools."""

import dagster as dg

from ..schemas.store.hashes import hash_json
from ..schemas.tables.graph import QUADRUPLES
from .console import say
from .metadata import code_version, columns_of, data_version
from .resources import StudyResource
from .workflows import publish


@dg.asset(
    group_name="graph",
    deps=["cgtkg_splits"],
    metadata=columns_of(QUADRUPLES.moved_to("exports/")),
    code_version=code_version("pipelines.export.text", "pipelines.export.meds"),
)
def exports(study: StudyResource) -> dg.MaterializeResult[None]:
    """On request in the study: each cohort as a train.txt folder, and the graph as MEDS. A row is a fact."""
    produced = study.do(publish.export)
    for manifest, skipped in produced:
        say(f"{manifest.name}: {'up to date' if skipped else 'written to exports/'}")
    return dg.MaterializeResult(
        value=None,
        data_version=data_version(hash_json([manifest.content_hash for manifest, _ in produced])),
        metadata={"files": sum(len(manifest.files) for manifest, _ in produced)},
    )
