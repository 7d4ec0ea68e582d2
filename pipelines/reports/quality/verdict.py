"""The answer to "can I train on these cohorts?", in a few sentences."""

from typing import Literal, NamedTuple

from ....schemas.study.study import Study
from ....schemas.tables.splits import ALL
from ... import formats
from ...audit.gate import QUARANTINE_LIMIT
from ...audit.summary import AuditSummary, HeldOut
from ...builds import Build
from ...disclosure import FEWEST_PATIENTS_TO_SCORE
from .checks import Task, limit_of


class Verdict(NamedTuple):
    tone: Literal["good", "warn", "bad"]
    headline: str
    reason: str


def verdict_of(tasks: list[Task], summary: AuditSummary, study: Study, in_service: Build | None) -> Verdict:
    if tasks and tasks[0].result.status == "fail":
        stays = f" {_what_stays(in_service)}" if in_service else ""
        return Verdict("bad", "Not fit to train on.", _why_refused(tasks[0]) + stays)
    checks = (
        f"{formats.count(len(tasks), 'check needs', 'checks need')} attention"
        if tasks
        else "Every check passes"
    )
    ready = [cohort.title for cohort in summary.cohorts if not cohort.not_trained_because]
    if widest := summary.widest_cohort:
        headline = "No cohort can be scored." if ready else "No cohort can be trained."
        return Verdict("warn", headline, f"{checks}. {_way_to_a_score(widest, summary, study)}")
    if not ready:
        return Verdict(
            "warn", "No cohort can be trained.", f"{checks}. The table of cohorts says what each lacks."
        )
    is_all = len(ready) == len(summary.cohorts) > 2
    cohorts = f"{f'All {len(ready)} cohorts' if is_all else formats.listing(ready)} can be trained"
    if tasks:
        return Verdict("warn", "Fit to train on, with warnings.", f"{checks}. {cohorts}.")
    return Verdict("good", "Fit to train on.", f"{checks}. {cohorts}.")


def _way_to_a_score(widest: HeldOut, summary: AuditSummary, study: Study) -> str:
    if widest.can_be_scored:
        keys = formats.listing(
            [f"'cohorts: [{widest.cohort}]'", *["'at_least: true'"] * (widest.cohort != ALL)]
        )
        change = (
            f"Remove 'calendar_cutoff' from the study, and set {keys}."
            if study.calendar_cutoff
            else f"Set {keys} in the study."
        )
        return f"{change} That scores {widest.valid:,} patients in validation and {widest.test:,} in test."
    if max(summary.shape.patients_by_visits) == 1:
        return (
            "No patient has a second visit. Check that 'patient_id' names the patient and not the visit, "
            "and that the export holds more than each one's last visit."
        )
    reason = (
        f"A score needs {FEWEST_PATIENTS_TO_SCORE} patients in validation and {FEWEST_PATIENTS_TO_SCORE} in "
        f"test with a target fact after their first visit, and the best cohort would have {widest.valid:,} "
        f"and {widest.test:,}."
    )
    if any("unsure_order" in cohort.lost for cohort in summary.cohorts):
        return f"{reason} Mend the quarantine, which keeps patients out, or export more patients."
    return f"{reason} Export more patients or a longer period, or name other 'targets'."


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
