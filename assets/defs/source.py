"""The study's files as a source that Dagster observes, so that an edit shows every asset as stale."""

import os

import dagster as dg

from ...schemas.errors import UserError, guarded
from ...schemas.store.hashes import hash_json
from ..stages.declared import VISIT_RECORDS
from ..stages.runner import Runner
from ..workspace import Workspace
from .metadata import REPORTS_URL, VERSION_LENGTH

SOURCE = dg.AssetSpec(
    "source_files",
    description="The files that the study reads, and its mapping of their columns.",
    group_name="graph",
)
_VERSION_TAG = "dagster/data_version"


def observation(workspace: Workspace | UserError) -> dg.AssetObservation:
    try:
        if isinstance(workspace, UserError):
            raise workspace
        (task,) = guarded(lambda: Runner(workspace).plan(VISIT_RECORDS))
        version = hash_json(task.recipe.model_dump(mode="json", include={"sources", "settings"}))
        metadata: dict[str, str | int] = {"study": workspace.study.name, "files": len(task.recipe.sources)}
    except UserError as error:
        version, metadata = "unreadable", {"error": str(error)}
    tags = {_VERSION_TAG: version[:VERSION_LENGTH], f"{_VERSION_TAG}_is_user_provided": "true"}
    return dg.AssetObservation(SOURCE.key, metadata=metadata, tags=tags)


@dg.sensor(
    minimum_interval_seconds=10,
    # In another deployment the study may be set run by run, and the environment's would be the wrong one.
    default_status=dg.DefaultSensorStatus["RUNNING" if REPORTS_URL in os.environ else "STOPPED"],
)
def observe_source_files(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Notices an edit of the study's files. It starts no run."""
    try:
        now = observation(guarded(Workspace.from_environment))
    except UserError as error:
        now = observation(error)
    earlier = context.instance.fetch_observations(SOURCE.key, limit=1).records
    if earlier and (last := earlier[0].asset_observation) and last.tags == now.tags:
        return dg.SensorResult(skip_reason="The files are unchanged.")
    return dg.SensorResult(asset_events=[now])
