"""The stages as Dagster definitions. Nothing outside this folder and `definitions.py` imports Dagster."""

import warnings

from dagster import BetaWarning

# Observable sources and data versions on an op's output are in beta, which a user can do nothing about.
warnings.filterwarnings("ignore", ".*(observable_source_asset|data_version)", BetaWarning)
