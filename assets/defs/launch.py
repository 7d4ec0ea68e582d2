"""Running one of the Dagster jobs from this process, for the command line and for Python."""

from typing import Literal
from uuid import uuid4

from ...schemas.errors import RunFailedError, UserError
from ..console import console, logging_to
from ..definitions import defs
from ..stages.runner import running
from ..workspace import Workspace
from .assets import QUIET
from .history import open_history
from .metadata import naming
from .resource import session_of
from .session import was_stopped


def launch(job: Literal["run", "build"], workspace: Workspace) -> None:
    """Run the job, into the history that `cgtkg ui` shows for this workspace."""
    run_id = str(uuid4())
    with (
        logging_to([console()]),
        running(workspace) as runner,
        open_history(workspace.output) as instance,
        session_of(runner, instance, run_id) as session,
    ):
        result = defs.resolve_job_def(job).execute_in_process(
            {"loggers": QUIET},
            instance,
            raise_on_error=False,
            run_id=run_id,
            tags=naming(workspace),
            resources={"study": session},
        )
        if was_stopped(instance, run_id):
            raise KeyboardInterrupt
    if session.errors:
        raise RunFailedError(" ".join(session.errors))
    if not result.success:
        # No stage failed, so the fault is in the wiring or in Dagster's own storage.
        errors = filter(None, (event.step_failure_data.error for event in result.get_step_failure_events()))
        raise UserError(" ".join(["Dagster's run failed.", *(error.message for error in errors)]))
