"""The study as a Dagster resource: set by environment variables, or in the Launchpad."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dagster as dg
from pydantic import Field

from ...schemas.errors import UserError, guarded
from ..console import STOPPED, console, logging_to
from ..stages.runner import Runner, running
from ..workspace import Workspace
from .assets import materialize
from .history import make_private, require_own_history
from .session import Session
from .source import observation

log = logging.getLogger(__name__)


class StudyResource(dg.ConfigurableResource[Session]):
    """Which study to run, on which records, into which folder."""

    study: str = Field(default="", description="A built-in study or a study file. Empty: $CGTKG_STUDY.")
    input: str = Field(default="", description="The file or folder of records. Empty: $CGTKG_INPUT.")
    output: str = Field(default="", description="Where all is written. Empty: $CGTKG_OUTPUT.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Session]:
        """Hold the output folder from the run's first step to its last."""

        def start() -> Session:
            assert context.instance
            assert context.run
            workspace = Workspace.from_environment(self.study, self.input, self.output)
            context.instance.add_run_tags(context.run.run_id, {"study": workspace.study.name})
            require_own_history(context.instance, workspace)
            return held.enter_context(serving(held.enter_context(running(workspace)), context.instance))

        with logging_to([console()]), ExitStack() as held:
            try:
                session = guarded(start)
            except UserError as error:
                session = Session(error)
            try:
                yield session
            finally:
                if session.was_interrupted:
                    log.error(STOPPED)


@contextmanager
def serving(runner: Runner, instance: dg.DagsterInstance) -> Iterator[Session]:
    """A session for one run's steps, with what must come before the first and after the last."""
    # Each step then notes the version of the files that it ran on.
    instance.report_runless_asset_event(observation(lambda: runner.workspace))
    session = Session(runner)
    try:
        yield session
        # Dagster runs nothing downstream of a failed step, so the reports of it get a run of their own.
        if not session.was_interrupted and (reports := runner.reports_of_failures()):
            materialize("report_failure_job", reports, session, instance)
    finally:
        make_private(runner.workspace.output)
