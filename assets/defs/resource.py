"""The study as a Dagster resource: set by environment variables, or in the Launchpad."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dagster as dg
from pydantic import Field

from ...schemas.errors import UserError, guarded
from ...schemas.study.input import DatabaseUrl, is_like_a_login, locate_input
from ..console import STOPPED, console, interrupts_kept, logging_to
from ..stages.runner import Runner, running
from ..workspace import Workspace
from .assets import materialize
from .history import make_private, require_own_history
from .metadata import naming
from .session import Session, was_stopped
from .source import observation

log = logging.getLogger(__name__)


class StudyResource(dg.ConfigurableResource[Session]):
    """Which study to run, on which records, into which folder."""

    study: str = Field(default="", description="A built-in study or a study file. Empty: $CGTKG_STUDY.")
    input: str = Field(default="", description="A file, folder or database URL. Empty: $CGTKG_INPUT.")
    output: str = Field(default="", description="Where all is written. Empty: $CGTKG_OUTPUT.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Session]:
        """Hold the output folder from the run's first step to its last."""
        assert context.instance
        assert context.run
        instance, run_id = context.instance, context.run.run_id

        def start() -> Session:
            workspace = Workspace.from_environment(self.study, self.input, self.output)
            instance.add_run_tags(run_id, naming(workspace))
            require_own_history(instance, workspace)
            return held.enter_context(session_of(held.enter_context(running(workspace)), instance, run_id))

        with logging_to([console()]), ExitStack() as held:
            try:
                session = guarded(start)
            except UserError as error:
                session = Session(error)
            yield session
            if was_stopped(instance, run_id):
                log.error(STOPPED)


def study_resource() -> dg.ResourceDefinition:
    """The resource, which refuses a password in a run's configuration before Dagster stores that."""

    def without_password(config: dict[str, str]) -> dict[str, str]:
        for typed in filter(is_like_a_login, config.values()):
            if isinstance(records := locate_input(typed), DatabaseUrl) and records.has_password:
                raise UserError(
                    "Dagster stores a run's configuration, so it may not hold a password. "
                    "Give that in CGTKG_INPUT, or by the driver's own means, such as ~/.pgpass."
                )
        return config

    resource = StudyResource().get_resource_definition()
    return resource.configured(without_password, resource.config_schema.as_field(), resource.description)


@contextmanager
def session_of(runner: Runner, instance: dg.DagsterInstance, run_id: str) -> Iterator[Session]:
    """A session for one run's steps, with what must come before the first and after the last."""
    workspace = runner.workspace
    log.info("Study '%s' reads %s", workspace.study.name, workspace.study.input)
    # This run holds the folder's lock, so any other that seems to be at work there was killed.
    at_work = dg.RunsFilter(tags={"output": str(workspace.output)}, statuses=[dg.DagsterRunStatus.STARTED])
    for killed in (run for run in instance.get_runs(at_work) if run.run_id != run_id):
        instance.report_run_failed(killed, "Its process ended without a word.")
    # Each step then notes the version of the files that it ran on.
    if observed := observation(lambda: workspace):
        instance.report_runless_asset_event(observed)
    session = Session(runner)
    try:
        with interrupts_kept():
            yield session
        # Dagster runs nothing downstream of a failed step, so the reports of it get a run of their own.
        if not was_stopped(instance, run_id) and (reports := runner.reports_of_failures()):
            materialize("report_failure_job", reports, session, instance)
    finally:
        make_private(workspace.output)
