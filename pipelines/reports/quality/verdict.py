"""The answer to "can I train on these cohorts?", in a few sentences."""

from typing import Literal, NamedTuple

from ... import formats
from ...audit.gate import QUARANTINE_LIMIT
from ...audit.summary import AuditSummary
from ...builds import Build
from .checks import Task, limit_of


class Verdict(NamedTuple):
    tone: Literal["good", "warn", "bad"]
    headline: str
    reason: str


def verdict_of(tasks: list[Task], summary: AuditSummary, in_service: Build | None) -> Verdict:
    if tasks and tasks[0].result.status == "fail":
        stays = f" {_what_stays(in_service)}" if in_service else ""
        return Verdict("bad", "Not fit to train on.", _why_refused(tasks[0]) + stays)
    checks = (
        f"{formats.count(len(tasks), 'check needs', 'checks need')} attention"
        if tasks
        else "Every check passes"
    )
    if not (ready := [cohort.title for cohort in summary.cohorts if not cohort.not_trained_because]):
        return Verdict(
            "warn", "No cohort can be trained.", f"{checks}. The table of cohorts says what each lacks."
        )
    is_all = len(ready) == len(summary.cohorts) > 2
    cohorts = f"{f'All {len(ready)} cohorts' if is_all else formats.listing(ready)} can be trained"
    if tasks:
        return Verdict("warn", "Fit to train on, with warnings.", f"{checks}. {cohorts}.")
    return Verdict("good", "Fit to train on.", f"{checks}. {cohorts}.")


def _why_refused(task: Task) -> str:
    result = task.result
    if task.check is not QUARANTINE_LIMIT:
        return f"{task.check.fault}: {task.extent} Nothing was built from these records."
    return (
        f"Source '{result.scope}' has {formats.share(result.failed, result.total)} of its rows in "
        f"quarantine, over the limit of {limit_of(result)}, so nothing was built from these records."
    )


def _what_stays(build: Build) -> str:
    made = f", made on {build.made_at:%Y-%m-%d at %H:%M}" if build.made_at else ""
    return (
        f"This folder's graph and splits, and any models and evaluation, are from build {build.id}{made}. "
        "They stay in service."
    )
