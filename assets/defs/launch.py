"""Running one of the Dagster jobs from this process, for the command line and for Python."""

from typing import Literal

import dagster as dg

from ...schemas.errors import RunFailedError, UserError
from ..console import console, logging_to
from ..definitions import defs
from ..stages.runner import running
from ..workspace import Workspace
from .assets import QUIET
from .history import open_history
from .resource import serving


def launch(job: Literal["run", "build"], workspace: Workspace) -> None:
    """Run the job, into the history that `cgtkg ui` shows for this workspace."""
    with logging_to([console()]), running(workspace) as runner, open_history(workspace.output) as instance:
        with serving(runner, instance) as session:
            result = defs.resolve_job_def(job).execute_in_process(
                {"loggers": QUIET},
                instance,
                raise_on_error=False,
                tags={"study": workspace.study.name},
                resources={"study": session},
            )
            if session.was_interrupted:
                raise KeyboardInterrupt
        if not session.errors:
            _raise_untold(result)
        else:
            raise RunFailedError(" ".join(session.errors))


def _raise_untold(result: dg.ExecuteInProcessResult) -> None:
    """A stage's failure is among the session's errors. One in Dagster's own wiring is not."""
    if not result.success:
        errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
        raise UserError(" ".join(["Dagster's run failed.", *(error.message for error in errors if error)]))
