"""The study's input as a source that Dagster observes, so that an edit shows every asset as stale."""

import os
from collections.abc import Callable

import dagster as dg

from ...pipelines.read.sql.failures import DatabaseAwayError
from ...schemas.errors import UserError, guarded
from ...schemas.store.hashes import hash_json
from ...schemas.study.input import DatabaseUrl
from ..stages.declared import VISIT_RECORDS
from ..stages.runner import Runner
from ..workspace import Workspace
from .metadata import GROUP, REPORTS_URL, VERSION_LENGTH

_NAME = "source_files"


def _look_at(open_workspace: Callable[[], Workspace]) -> tuple[str | None, dict[str, str | int]]:
    """The input's version, and what the UI shows with it. A database that is away has none."""

    def look() -> tuple[str, dict[str, str | int]]:
        workspace = open_workspace()
        (task,) = Runner(workspace).plan(VISIT_RECORDS)
        version = hash_json(task.recipe.model_dump(mode="json", include={"sources", "settings"}))
        return version[:VERSION_LENGTH], {"study": workspace.study.name, "files": len(task.recipe.sources)}

    try:
        return guarded(look)
    except DatabaseAwayError as error:
        return None, {"error": str(error)}
    except UserError as error:
        return "unreadable", {"error": str(error)}


def observation(open_workspace: Callable[[], Workspace]) -> dg.AssetObservation | None:
    version, metadata = _look_at(open_workspace)
    if not version:
        return None
    tags = {"dagster/data_version": version, "dagster/data_version_is_user_provided": "true"}
    return dg.AssetObservation(_NAME, metadata=metadata, tags=tags)


@dg.observable_source_asset(
    name=_NAME,
    group_name=GROUP,
    description="The files or tables that the study reads, and its mapping of their columns.",
)
def source_files() -> dg.ObserveResult:
    version, metadata = _look_at(Workspace.from_environment)
    if not version:
        raise dg.Failure(str(metadata["error"]), allow_retries=False)
    return dg.ObserveResult(data_version=dg.DataVersion(version), metadata=metadata)


@dg.sensor(
    minimum_interval_seconds=10,
    # In another deployment the study may be set run by run, and the environment's would be the wrong one.
    default_status=dg.DefaultSensorStatus["RUNNING" if REPORTS_URL in os.environ else "STOPPED"],
)
def observe_source_files(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Notices an edit of the study's files. It starts no run."""
    if _reads_a_database() or not (now := observation(Workspace.from_environment)):
        return dg.SensorResult(skip_reason=f"A database is read only by a run, or when {_NAME} is observed.")
    earlier = context.instance.fetch_observations(now.asset_key, limit=1).records
    if earlier and (last := earlier[0].asset_observation) and last.data_version == now.data_version:
        return dg.SensorResult(skip_reason="The files are unchanged.")
    return dg.SensorResult(asset_events=[now])


def _reads_a_database() -> bool:
    try:
        return isinstance(guarded(Workspace.from_environment).study.input, DatabaseUrl)
    except UserError:
        return False
