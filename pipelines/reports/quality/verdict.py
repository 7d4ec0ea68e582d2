"""The answer to "can I train on these cohorts?", in two sentences."""

from typing import Literal, NamedTuple

from ...audit.catalogue import GATE
from ...audit.summary import AuditSummary
from .. import formats
from .checks import Task, limit_of


class Verdict(NamedTuple):
    tone: Literal["good", "warn", "bad"]
    headline: str
    reason: str


def verdict_of(tasks: list[Task], summary: AuditSummary) -> Verdict:
    if tasks and tasks[0].result.status == "fail":
        return Verdict("bad", "Not fit to train on.", _why_stopped(tasks[0]))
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


def _why_stopped(task: Task) -> str:
    result = task.result
    if task.check is not GATE:
        return f"{task.check.fault}: {task.extent} Training is stopped."
    return (
        f"Source '{result.scope}' has {formats.share(result.failed, result.total)} of its rows in "
        f"quarantine, over the limit of {limit_of(result)}, so training is stopped."
    )
