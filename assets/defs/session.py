"""What the steps of one Dagster run share: the runner of its stages, and the way in which a step fails."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import dagster as dg

from ...schemas.errors import INTERRUPTS, UserError, guarded, report_errors_in
from ..console import logging_to
from ..stages.runner import Runner

Result = TypeVar("Result")

log = logging.getLogger(__name__)


@dataclass
class Session:
    runner: Runner | UserError
    """Or why the run could not start, which then fails each step."""
    errors: list[str] = field(default_factory=list)

    def do(self, context: dg.OpExecutionContext, work: Callable[[Runner], Result]) -> Result:
        """Do a step's work with its log in the event log. Only a plain message gets out of it."""

        def in_its_language(runner: Runner) -> Result:
            report_errors_in(runner.workspace.study.language)
            return work(runner)

        with logging_to(context.log.handlers):
            try:
                if isinstance(runner := self.runner, UserError):
                    raise runner
                return guarded(lambda: in_its_language(runner))
            except UserError as error:
                self.tell(str(error))
                raise dg.Failure(str(error), allow_retries=False) from None

    def tell(self, error: str) -> None:
        """Log an error, once in a run."""
        if error not in self.errors:
            self.errors.append(error)
            log.error("Error: %s", error)


def was_stopped(instance: dg.DagsterInstance, run_id: str) -> bool:
    """Whether Ctrl-C or SIGTERM cut the run short: within a step, or between two with work still to do."""

    def events(kind: dg.DagsterEventType) -> list[dg.DagsterEvent]:
        return [entry.get_dagster_event() for entry in instance.all_logs(run_id, of_type=kind)]

    if failures := events(dg.DagsterEventType.STEP_FAILURE):
        errors = filter(None, (failure.step_failure_data.error for failure in failures))
        return any(error.cls_name in INTERRUPTS for error in errors)
    planned = events(dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)
    return len(events(dg.DagsterEventType.ASSET_MATERIALIZATION)) < len(planned)
