"""Everything that Dagster loads."""

import dagster as dg

from .defs.assets import ASSETS
from .defs.resource import study_resource
from .defs.source import observe_source_files, source_files
from .defs.weekly import new_records, weekly_schedule
from .stages.declared import STAGES

defs = dg.Definitions(
    assets=[source_files, *ASSETS],
    jobs=[
        dg.define_asset_job("run", description="From the records to the evaluation report."),
        dg.define_asset_job(
            "build",
            [stage.name for stage in STAGES if stage.job == "build"],
            description="From the records to the splits and the quality report. Trains nothing.",
        ),
        dg.define_asset_job(
            "forecast",
            [stage.name for stage in STAGES if stage.job != "run"],
            description="Builds, and forecasts with the models that are in service. Trains nothing.",
        ),
    ],
    schedules=[weekly_schedule()],
    sensors=[observe_source_files, new_records],
    resources={"study": study_resource()},
    # A process per step would spend longer importing than working.
    executor=dg.in_process_executor,
)
