"""A schedule, and a sensor on the input. Both are off until started, and their job trains nothing."""

import os
import time

import dagster as dg
from pydantic import BaseModel

from ...pipelines.records.arrival import glance, input_version
from ...schemas.errors import UserError, guarded
from ...schemas.store.folder import lock_output
from ..workspace import Workspace
from .metadata import VERSION_LENGTH, naming

JOB = "forecast"
QUIET_MINUTES = 5
"""How long the input must stay as it is, before it counts as whole."""
LONG_QUIET_MINUTES = 60
"""The same where a file seems cut short, and between two looks at a database that must be read to tell."""


def weekly_schedule() -> dg.ScheduleDefinition:
    try:
        return dg.ScheduleDefinition(
            name="weekly",
            description="Builds, and forecasts if the study asks. It trains nothing.",
            job_name=JOB,
            cron_schedule=os.environ.get("CGTKG_SCHEDULE") or "0 6 * * 1",
            execution_timezone=os.environ.get("CGTKG_TIMEZONE") or "UTC",
            default_status=dg.DefaultScheduleStatus.STOPPED,
        )
    except dg.DagsterInvalidDefinitionError:
        raise UserError(
            "CGTKG_SCHEDULE must be a cron line such as '0 6 * * 1', and CGTKG_TIMEZONE a zone such as "
            "Asia/Shanghai."
        ) from None


class _Watch(BaseModel):
    """What the sensor keeps between two looks."""

    stamp: str = ""
    since: float = 0
    """When the input was first seen with this stamp."""
    is_handled: bool = False
    version: str = ""
    """Of the input that last started a run."""
    next_look: float = 0


@dg.sensor(
    job_name=JOB, minimum_interval_seconds=60 * QUIET_MINUTES, default_status=dg.DefaultSensorStatus.STOPPED
)
def new_records(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Builds when the input has changed and come to rest, and forecasts if the study asks."""
    watch = _Watch.model_validate_json(context.cursor or "{}")
    try:
        outcome = guarded(lambda: _look(Workspace.from_environment(), watch, time.time()))
    except UserError as error:
        outcome = dg.SkipReason(str(error))
    context.update_cursor(watch.model_dump_json())
    return outcome


def _look(workspace: Workspace, watch: _Watch, now: float) -> dg.RunRequest | dg.SkipReason:
    if now < watch.next_look:
        return dg.SkipReason(f"This database is looked at once in {LONG_QUIET_MINUTES} minutes.")
    seen, version = glance(workspace.study), None
    if (stamp := seen.stamp) is None:
        watch.next_look = now + 60 * LONG_QUIET_MINUTES
        stamp = version = input_version(workspace.study)
    if stamp != watch.stamp:
        watch.stamp, watch.since, watch.is_handled = stamp, now, False
    if watch.is_handled:
        return dg.SkipReason("The input is unchanged.")
    if now - watch.since < 60 * (minutes := LONG_QUIET_MINUTES if seen.seems_cut else QUIET_MINUTES):
        return dg.SkipReason(f"The input may still be arriving. It must stay as it is for {minutes} minutes.")
    with lock_output(workspace.output):
        pass  # A run that found the folder in use would fail, and these records would get no other.
    version = version or input_version(workspace.study)
    if glance(workspace.study) != seen:
        return dg.SkipReason("The input changed while it was read.")
    is_new, watch.version, watch.is_handled = version != watch.version, version, True
    if not is_new:
        return dg.SkipReason("The input was written again, and holds the same records.")
    # With the time, since records that go back to an earlier version need a run too.
    return dg.RunRequest(f"{version[:VERSION_LENGTH]}-{watch.since:.0f}", tags=naming(workspace))
