"""Everything that Dagster loads."""

import warnings

import dagster as dg

from .checks import graph_checks, quality_checks, split_checks
from .exports import exports
from .graph import entities, quadruples, relations, visit_records
from .models import MODEL_ASSETS
from .quality import quality_report
from .reports import evaluation, evaluation_report, every_run_finished
from .resources import StudyResource
from .splits import cgtkg_splits

# Data versions on an op's output are in beta, which a user can do nothing about.
warnings.filterwarnings("ignore", category=dg.BetaWarning, module="cgtkg")

defs = dg.Definitions(
    assets=[
        *(visit_records, entities, relations, quadruples, cgtkg_splits, quality_report, exports),
        *MODEL_ASSETS,
        *(evaluation, evaluation_report),
    ],
    asset_checks=[graph_checks, split_checks, quality_checks, every_run_finished],
    jobs=[
        dg.define_asset_job("run", description="From the records to the evaluation report."),
        dg.define_asset_job(
            "build",
            dg.AssetSelection.groups("graph"),
            description="From the records to the splits and the quality report. Trains nothing.",
        ),
    ],
    resources={"study": StudyResource()},
    # A process per step would spend longer importing than working.
    executor=dg.in_process_executor,
)
