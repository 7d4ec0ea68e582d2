"""Everything that Dagster loads."""

import warnings

import dagster as dg

from .defs.assets import ASSETS
from .defs.resource import StudyResource
from .defs.source import SOURCE, observe_source_files

# Data versions on an op's output are in beta, which a user can do nothing about.
warnings.filterwarnings("ignore", category=dg.BetaWarning, module="cgtkg")

defs = dg.Definitions(
    assets=[SOURCE, *ASSETS],
    jobs=[
        dg.define_asset_job("run", description="From the records to the evaluation report."),
        dg.define_asset_job(
            "build",
            dg.AssetSelection.groups("graph"),
            description="From the records to the splits and the quality report. Trains nothing.",
        ),
    ],
    sensors=[observe_source_files],
    resources={"study": StudyResource()},
    # A process per step would spend longer importing than working.
    executor=dg.in_process_executor,
)
