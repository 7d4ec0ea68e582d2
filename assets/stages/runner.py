"""Running stages in a workspace, and telling without writing anything which of them are up to date."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from ...pipelines.audit.check import CheckResult, read_results
from ...pipelines.database import sharing_one_engine
from ...pipelines.demo.first_use import simulate_on_first_use
from ...pipelines.plans import plans_of
from ...pipelines.read.sql.failures import DatabaseAwayError
from ...pipelines.read.sql.snapshot import keeping_snapshots
from ...pipelines.review.keeping import take_in
from ...pipelines.threads import meanwhile, side_by_side
from ...schemas.errors import UserError, report_errors_in
from ...schemas.messages import clauses, lazy_gettext, paragraph
from ...schemas.store.artifact import Artifact
from ...schemas.store.folder import lock_output
from ...schemas.store.lineage import find_artifacts, withdraw_stale, write_lineage
from ...schemas.store.manifest import Manifest
from ...schemas.store.plugin_runs import current_entries
from ...schemas.study.study import Study
from ...schemas.tables.plan import Plan
from ..set_aside import kept_in_service
from ..withdrawal import honouring_withdrawals
from ..workspace import Workspace
from .declared import RECORD_CHECKS, SPLITS, STAGES
from .stage import Planner, Stage, Task

_WITHDRAWN_WHEN_STALE = [stage.name for stage in STAGES if stage.withdrawn_when_stale]

log = logging.getLogger(__name__)


class Obstacle(NamedTuple):
    """What keeps later stages from running: a stage that has failed, or else is out of date."""

    stage: Stage
    has_failed: bool
    reasons: tuple[str, ...]
    is_unknown: bool = False
    """Whether the stage may well be up to date, as its database could not be asked."""


@dataclass
class Status:
    """How a stage stands against today's records, settings and code."""

    current: dict[Artifact, Manifest] = field(default_factory=dict)
    outdated: dict[str, list[str]] = field(default_factory=dict)
    """Why each of its other artifacts is not current, by name."""
    results: list[CheckResult] = field(default_factory=list)
    made: list[Artifact] = field(default_factory=list)
    """Those that were written in this run."""
    obstacle: Obstacle | None = None
    """Its own, or that of an earlier stage which holds it back."""


class Runner:
    """One run's view of the stages. Each is inspected or entered once, and its status is kept."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.entered: list[Stage] = []
        self.withdrawn: list[str] = []
        self._statuses: dict[Stage, Status] = {}
        self._plans = cache(self._plan_runs)

    def status(self, stage: Stage) -> Status:
        if stage not in self._statuses:
            held = self.held_back_by(stage)
            try:
                status = Status(obstacle=held) if held else self._inspect(stage, self.plan(stage))
            except UserError as error:
                is_unknown = isinstance(error, DatabaseAwayError)
                status = Status(obstacle=Obstacle(stage, False, (clauses(*error.args),), is_unknown))
            self._statuses[stage] = status
        return self._statuses[stage]

    def take_as_current(self, stage: Stage, made: dict[Artifact, Manifest]) -> None:
        """Judge the later stages against these artifacts, whatever the stage would make today."""
        self._statuses[stage] = Status(current=made)

    def held_back_by(self, stage: Stage) -> Obstacle | None:
        obstacles = filter(None, (self.status(earlier).obstacle for earlier in stage.upstream))
        return next(
            (one for one in obstacles if not (one.has_failed and one.stage in stage.reports_on)), None
        )

    def plan(self, stage: Stage) -> Sequence[Task]:
        inputs = [manifest for earlier in stage.inputs for manifest in self.status(earlier).current.values()]
        obstacles = filter(None, (self.status(earlier).obstacle for earlier in stage.reports_on))
        failures = [reason for obstacle in obstacles for reason in obstacle.reasons]
        study, output = self.workspace.study, self.workspace.output
        return stage.plan(Planner(stage, study, output, inputs, failures, self._plans))

    def run(self, stage: Stage) -> Status:
        """Make those of the stage's artifacts that are not current. It refuses unless all before it are."""
        if obstacle := self.held_back_by(stage):
            raise UserError(_refusal(stage, obstacle))
        self.entered.append(stage)
        self._statuses = {
            other: kept for other, kept in self._statuses.items() if stage not in other.ancestors
        }
        if stage is SPLITS:
            self._plans.cache_clear()
        tasks = self.plan(stage)
        made = self._make(stage, tasks)
        status = self._statuses[stage] = self._inspect(stage, tasks)
        status.made = made
        gate = self._statuses.get(RECORD_CHECKS)
        self.workspace.remember(in_service=bool(gate and not gate.obstacle))
        _log(stage, status, self.workspace)
        return status

    def reports_of_failures(self) -> list[Stage]:
        """The stages that tell of a failure in this run, have not run, and are ready to."""
        failed = {stage for stage in self.entered if (one := self.status(stage).obstacle) and one.has_failed}
        ready: list[Stage] = []
        for stage in STAGES:
            if failed & set(stage.reports_on) and stage not in self.entered:
                obstacle = self.held_back_by(stage)
                if not obstacle or obstacle.stage in ready:
                    ready.append(stage)
        return ready

    def _plan_runs(self) -> dict[str, Plan]:
        study, output = self.workspace.study, self.workspace.output
        return plans_of(study, output, current_entries(output, study.plugins))

    def _make(self, stage: Stage, tasks: Sequence[Task]) -> list[Artifact]:
        """Run the tasks that are not up to date, and delete what they leave unwanted or stale."""
        study, output = self.workspace.study, self.workspace.output
        waiting = [task for task in tasks if not task.artifact.current(task.recipe)]
        if stage.prunes:
            for unplanned in set(find_artifacts(output)) - {task.artifact for task in tasks}:
                if fnmatchcase(unplanned.name, stage.prunes):
                    unplanned.remove()
        if stage.run_tasks and tasks:
            log.info(
                "%s: runs to train %d, up to date %d", stage.name, len(waiting), len(tasks) - len(waiting)
            )
        try:
            if waiting:
                _run_tasks(stage, study, waiting)
        finally:
            if waiting or stage.prunes:
                self.withdrawn += withdraw_stale(output, _WITHDRAWN_WHEN_STALE)
        if stage.afterwards:
            stage.afterwards(study, output)
        return [task.artifact for task in waiting]

    def _inspect(self, stage: Stage, tasks: Sequence[Task]) -> Status:
        status, failures, stale = Status(), [], []
        for task in tasks:
            artifact, recipe = task.artifact, task.recipe
            if manifest := artifact.current(recipe):
                status.current[artifact] = manifest
                continue
            earlier = artifact.manifest()
            changes = status.outdated[artifact.name] = recipe.changes_since(earlier.recipe) if earlier else []
            if task.failure:
                failures.append(task.failure)
            else:
                stale += changes or [
                    lazy_gettext("its files are damaged") if earlier else lazy_gettext("it has not been made")
                ]
        if stage.checks and stage.table and not stale:
            checks = {check.name: check for check in stage.checks}
            status.results = [
                one for one in read_results(stage.table, self.workspace.output) if one.check in checks
            ]
            failures += [checks[one.check].complaint(one) for one in status.results if one.status == "fail"]
        if stale or failures:
            status.obstacle = Obstacle(stage, not stale, tuple(dict.fromkeys(stale or failures)))
        return status


@contextmanager
def running(workspace: Workspace) -> Iterator[Runner]:
    """Hold the output folder for one run, and write its lineage at the end, however the run went."""
    report_errors_in(workspace.study.language)
    with (
        lock_output(workspace.output),
        honouring_withdrawals(workspace),
        kept_in_service(workspace),
        keeping_snapshots(workspace.output),
        sharing_one_engine(workspace.study, workspace.output),
    ):
        workspace.remember_if_first()
        simulate_on_first_use(workspace.study, workspace.output)
        take_in(workspace.study, workspace.output)
        runner = Runner(workspace)
        try:
            yield runner
        finally:
            if runner.entered:
                write_lineage(workspace.output)
            remade = {stage.name for stage in runner.entered}
            if gone := ", ".join(name for name in runner.withdrawn if name not in remade):
                log.warning("Removed as out of date: %s. `cgtkg run` makes all that is missing.", gone)


def _run_tasks(stage: Stage, study: Study, tasks: Sequence[Task]) -> None:
    with meanwhile(stage.meanwhile) if stage.meanwhile else nullcontext():
        if stage.run_tasks:
            stage.run_tasks(study, tasks)
        elif stage.side_by_side:
            side_by_side(study, [task.run for task in tasks])
        else:
            for task in tasks:
                task.run()


def _refusal(stage: Stage, obstacle: Obstacle) -> str:
    if obstacle.has_failed:
        return paragraph(lazy_gettext("{stage} cannot be made.", stage=stage.name), *obstacle.reasons)
    reasons = clauses(*obstacle.reasons[:3])
    if obstacle.is_unknown:
        return lazy_gettext("{reasons}.", reasons=reasons)
    return lazy_gettext(
        "{stage} needs {earlier}, which is not up to date: {reasons}. "
        "Run `cgtkg {job}` for this study, or the job '{job}' in the UI.",
        stage=stage.name,
        earlier=obstacle.stage.name,
        reasons=reasons,
        job=stage.job,
    )


def _log(stage: Stage, status: Status, workspace: Workspace) -> None:
    if not status.current and not status.outdated:
        log.info("%s: nothing to do in this study", stage.name)
    for artifact, manifest in status.current.items() if not stage.run_tasks else ():
        details = stage.details(artifact, manifest)
        counted = ", ".join(f"{name} {count:,}" for name, count in details.items() if isinstance(count, int))
        state = (counted or "done") if artifact in status.made else "up to date"
        log.info("%s: %s", artifact.name, "; ".join(filter(None, [state, str(details.get("remark", ""))])))
        if stage.page:
            log.info("%s\nRead %s", manifest.summary["headline"], workspace.output / stage.page)
