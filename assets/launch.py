"""Running one of the Dagster jobs from this process, for the command line and for Python."""

import os
from pathlib import Path
from typing import Literal

import dagster as dg

from .console import QUIET, say_untold_failures
from .definitions import defs
from .resources import StudyResource


def launch(job: Literal["run", "build"], study: StudyResource) -> bool:
    """Whether it succeeded. The run has by then said why not."""
    with _instance() as instance:
        run_config = dg.RunConfig(resources={"study": study}, loggers=QUIET)
        result = defs.resolve_job_def(job).execute_in_process(run_config, instance, raise_on_error=False)
        say_untold_failures(result)
        return result.success


def _instance() -> dg.DagsterInstance:
    """The one that a UI started here would show; without one, the run leaves no history but its lineage."""
    if os.environ.get("DAGSTER_HOME"):
        return dg.DagsterInstance.get()
    if Path("dagster.yaml").is_file():
        return dg.DagsterInstance.from_config(str(Path.cwd()))
    return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
