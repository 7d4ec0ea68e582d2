"""Real Dagster runs in this process, and what their history holds."""

import dagster as dg

from cgtkg.assets.definitions import defs
from cgtkg.assets.defs.assets import QUIET
from cgtkg.assets.defs.history import open_history
from cgtkg.assets.stages.declared import STAGES


def materialize(output, *assets):
    """Select these assets, or else all, as in the UI. Gives the messages of the steps that failed."""
    config = {"output": str(output)}
    with open_history(output) as instance:
        result = defs.resolve_implicit_global_asset_job_def().execute_in_process(
            {"resources": {"study": {"config": config}}, "loggers": QUIET},
            instance,
            raise_on_error=False,
            asset_selection=[dg.AssetKey(name) for name in assets or [stage.name for stage in STAGES]],
        )
        return [event.step_failure_data.error.message.strip() for event in result.get_step_failure_events()]


def latest(output, asset):
    """The asset's last materialisation, as its run's id and its metadata's values."""
    with open_history(output) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey(asset))
    return event and (
        event.run_id,
        {key: one.value for key, one in event.asset_materialization.metadata.items()},
    )


def events(output):
    """Every event of every run, the oldest run first."""
    with open_history(output) as instance:
        return [event for run in reversed(instance.get_runs()) for event in instance.all_logs(run.run_id)]
