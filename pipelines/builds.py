"""A build is one reading of the records. Its id is the start of the record tables' content hash."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..schemas.store.artifact import Artifact

_ID_LENGTH = 8


class Build(NamedTuple):
    id: str
    made_at: datetime | None


def latest_build(output: Path) -> str | None:
    """The id of the records that were read last, whether or not they were fit to build on."""
    records = Artifact.stage(output, "visit_records").manifest()
    return records.content_hash[:_ID_LENGTH] if records else None


def build_in_service(output: Path) -> Build | None:
    """The records that the folder's graph was made from."""
    graph = Artifact.stage(output, "quadruples").manifest()
    return Build(graph.recipe.inputs["visit_records"][:_ID_LENGTH], graph.written_at) if graph else None
